//! Progress, with the `log` feature.

use crate::common::fresh_device;
use crate::{add, new_name};
use std::sync::Mutex;

struct Messages(Mutex<Vec<String>>);

impl log::Log for Messages {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn each_candidate_and_the_choice_are_reported() {
    static MESSAGES: Messages = Messages(Mutex::new(Vec::new()));
    log::set_logger(&MESSAGES).unwrap();
    log::set_max_level(log::LevelFilter::Info);

    let device = fresh_device();
    let name = new_name();
    let mut x = device.zeros::<u32>(4).unwrap();
    let launch = |&items: &usize| device.launch(items, add(&mut x, 1, 0));
    device.tune(&name, [4, 5], launch).unwrap();

    let mut messages = MESSAGES.0.lock().unwrap().clone();
    messages.retain(|message| message.contains(&name));
    assert_eq!(messages.len(), 3, "{messages:?}");
    assert!(messages[0].contains("1 of 2: 4: "), "{messages:?}");
    assert!(messages[1].contains("2 of 2: 5: rejected"), "{messages:?}");
    assert_eq!(messages[2], format!("tuned `{name}`: 4"));
}
