//! `sessnote doctor`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, BAD, DIM, GOOD, safe, styled};
use crate::cli::Doctor;
use crate::config::{Flags, InForce, Origin};
use crate::setup::doctor::{self, Diagnosis};

pub fn run(args: &Doctor, flags: &Flags) -> Result<ExitCode> {
    let Diagnosis { settings, checks } = doctor::examine(flags);
    let in_force = settings.map(|settings| settings.in_force).unwrap_or_default();
    let is_well = checks.iter().all(|check| check.ok);
    if args.json {
        let setting =
            |s: &InForce| json!({ "key": s.key, "value": s.value, "source": source(s.origin) });
        let settings: Value = in_force.iter().map(setting).collect();
        output::json(&json!({ "ok": is_well, "settings": settings, "checks": checks }))?;
        return Ok(super::exit_code(is_well));
    }
    for InForce { key, value, origin } in &in_force {
        output::say(format_args!(
            "{key:17} {} {}",
            safe(value),
            styled(DIM, format_args!("({})", source(*origin)))
        ))?;
    }
    if !in_force.is_empty() {
        output::say("")?;
    }
    for check in &checks {
        let verdict = if check.ok { styled(GOOD, "ok  ") } else { styled(BAD, "FAIL") };
        output::say(format_args!("{verdict} {:12} {}", check.name, safe(&check.detail)))?;
        if let Some(remedy) = &check.remedy {
            output::say(format_args!("{:17} → {}", "", safe(remedy)))?;
        }
    }
    Ok(super::exit_code(is_well))
}

fn source(origin: Origin) -> &'static str {
    match origin {
        Origin::Flag => "flag",
        Origin::Variable(name) => name,
        Origin::File => "config",
        Origin::Default => "default",
    }
}
