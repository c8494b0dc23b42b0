#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| sessnote::fuzz::note(text));
