//! Writes every text that a driver can get for a file, so that other compilers can judge them.
//!
//! Usage: `driver_texts OUTPUT_PREFIX FILE [OPTIONS]`. Prints one line for each kernel: how it is kept in bounds.

use cl_check::{Disk, Files, Guards, Options, Source, check};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut arguments, mut options) = (std::env::args().skip(1), Options::default());
    let (prefix, path) = arguments
        .next()
        .zip(arguments.next())
        .ok_or("usage: driver_texts OUTPUT_PREFIX FILE [OPTIONS]")?;
    while let Some(option) = arguments.next() {
        options.apply(&option, &mut arguments)?;
    }
    let source = Source::new(&path, Disk::default().read(&path)?);
    let checked = check(vec![source], &options, &Disk::default(), |program| {
        let mut texts = vec![("plain".to_owned(), program.driver_text())];
        for kernel in program.kernels().filter(|_| program.accepted()) {
            let name = kernel.name();
            texts.push((format!("{name}.offsets"), kernel.text_with_offsets()));
            match kernel.bounds() {
                Err(unsafety) => println!("withheld {name}: {}", unsafety.reason),
                Ok(bounds) => {
                    println!(
                        "{} {name}: {}",
                        if bounds.guards_after_test().is_some() {
                            "guarded"
                        } else {
                            "unguarded"
                        },
                        bounds.summary()
                    );
                    texts.push((format!("{name}.all"), bounds.guarded(Guards::All).text));
                    if bounds.guards_after_test() == Some(Guards::Untested) {
                        texts.push((
                            format!("{name}.untested"),
                            bounds.guarded(Guards::Untested).text,
                        ));
                    }
                }
            }
        }
        texts
    });
    if !checked.accepted() {
        return Err(format!("{path} is rejected").into());
    }
    for (name, text) in checked.output.unwrap_or_default() {
        std::fs::write(format!("{prefix}.{name}.cl"), text.text)?;
    }
    Ok(())
}
