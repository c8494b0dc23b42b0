#![no_main]

libfuzzer_sys::fuzz_target!(|input: (bool, bool, &str)| {
    sessnote::fuzz::escaper(input.2, input.0, input.1);
});
