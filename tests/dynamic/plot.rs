//! The example that plots a formula.

#[allow(dead_code, reason = "its `main` only reads the command line")]
#[path = "../../examples/plot.rs"]
mod example;

#[test]
fn the_values_match_the_cpu() {
    let values = example::evaluate("exp(-x) * cos(3 * x)", &(0.0..=7.1)).unwrap();
    assert_eq!(values.len(), 72);
    for (column, value) in values.into_iter().enumerate() {
        let x = column as f32 / 10.0;
        assert!(
            (value - (-x).exp() * (3.0 * x).cos()).abs() < 1e-5,
            "at {x}"
        );
    }
}

#[test]
fn each_finite_value_is_a_star_at_its_height() {
    let picture = example::draw(&[0.0, 1.0, f32::NAN, 2.0, f32::INFINITY]).unwrap();
    let rows: Vec<&str> = picture.lines().map(|line| &line[12..]).collect();
    assert_eq!([rows[0], rows[10], rows[20]], ["   *", " *", "*"]);
    assert_eq!(picture.matches('*').count(), 3);
    assert!(example::draw(&[5.0; 2]).unwrap().ends_with(" |**\n"));
}

#[test]
fn a_wrong_command_line_is_explained() {
    for (arguments, words) in [
        (&["sine(x)"][..], "`sine`"),
        (&["x", "1"], "usage"),
        (&["x", "one", "2"], "`one`"),
        (&["sqrt(x)", "-2", "-1"], "no finite value"),
        (&["y[1000000 + (int)x]"], "y["),
    ] {
        let error = example::plot(arguments).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
