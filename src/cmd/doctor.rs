//! Runs `sessnote doctor`, which checks the installation. It prints the effective value of each
//! setting, where that value came from, and the result of each check.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{self, BAD, DIM, GOOD, HIGHLIGHT, safe, styled};
use crate::cli::Doctor;
use crate::config::{Flags, InForce, SettingOrigin};
use crate::setup::doctor::{self, Check, CheckStatus, Diagnosis};

pub fn run(args: &Doctor, flags: &Flags) -> Result<ExitCode> {
    let Diagnosis { settings, checks } = doctor::examine(flags);
    let effective_settings = settings.map(|settings| settings.in_force).unwrap_or_default();
    let is_healthy = !checks.iter().any(Check::has_failed);
    if args.json {
        let settings: Value = effective_settings.iter().map(setting_to_json).collect();
        let checks: Value = checks.iter().map(check_to_json).collect();
        output::json(&json!({ "ok": is_healthy, "settings": settings, "checks": checks }))?;
    } else {
        print_settings(&effective_settings)?;
        print_checks(&checks)?;
    }
    Ok(super::exit_code(is_healthy))
}

fn print_settings(effective_settings: &[InForce]) -> io::Result<()> {
    for InForce { key, value, origin } in effective_settings {
        let origin = styled(DIM, format_args!("({})", origin_name(*origin)));
        output::say(format_args!("{key:17} {} {origin}", safe(value)))?;
    }
    if !effective_settings.is_empty() {
        output::say("")?;
    }
    Ok(())
}

fn print_checks(checks: &[Check]) -> io::Result<()> {
    for check in checks {
        let status = match check.status {
            CheckStatus::Ok => styled(GOOD, "ok  "),
            CheckStatus::Todo => styled(HIGHLIGHT, "todo"),
            CheckStatus::Fail => styled(BAD, "FAIL"),
        };
        output::say(format_args!("{status} {:13} {}", check.name, safe(&check.detail)))?;
        if let Some(remedy) = &check.remedy {
            output::say(format_args!("{:18} → {}", "", safe(remedy)))?;
        }
    }
    Ok(())
}

fn setting_to_json(setting: &InForce) -> Value {
    json!({ "key": setting.key, "value": setting.value, "source": origin_name(setting.origin) })
}

fn check_to_json(check: &Check) -> Value {
    json!({
        "name": check.name,
        "ok": !check.has_failed(),
        "status": check.status,
        "detail": check.detail,
        "remedy": check.remedy,
    })
}

/// Names the place that a setting's value came from. An environment variable is given by its name.
fn origin_name(origin: SettingOrigin) -> &'static str {
    match origin {
        SettingOrigin::Flag => "flag",
        SettingOrigin::Variable(name) => name,
        SettingOrigin::File => "config",
        SettingOrigin::Default => "default",
    }
}
