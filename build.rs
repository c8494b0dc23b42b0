//! Links the Linux binary at a fixed address.
//!
//! The time zone and Unicode tables hold some 45,000 pointers. Relocating them touches over 300
//! pages at every start, which is a quarter of a typical hook's time. The heap, the stack and the
//! shared libraries are still placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
