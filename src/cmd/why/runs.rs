//! Groups a file's lines into runs that one turn wrote.
//!
//! A finding names a turn and the lines that it wrote.

use std::ops::RangeInclusive;

use crate::query::why::trace::Finding;

/// Neighbouring lines with the same origin.
pub struct LineRun {
    pub lines: RangeInclusive<usize>,
    /// The index of the finding that explains them. It is `None` if no session wrote them.
    pub finding: Option<usize>,
}

/// Cuts `range` into runs. A run goes on across blank lines and braces, whoever wrote those.
pub fn runs(
    file_lines: &[&str],
    range: RangeInclusive<usize>,
    findings: &[Finding],
) -> Vec<LineRun> {
    let mut origins = vec![None; file_lines.len()];
    // Where several turns wrote a line, the first finding is its origin.
    for (index, finding) in findings.iter().enumerate().rev() {
        for number in finding.lines.iter().cloned().flatten() {
            if let Some(origin) = origins.get_mut(number - 1) {
                *origin = Some(index);
            }
        }
    }
    bridge_filler(file_lines, &mut origins);

    let mut runs: Vec<LineRun> = Vec::new();
    for number in range {
        let finding = origins[number - 1];
        match runs.last_mut() {
            Some(run) if run.finding == finding => run.lines = *run.lines.start()..=number,
            _ => runs.push(LineRun { lines: number..=number, finding }),
        }
    }
    runs
}

/// Assigns lines with no letter or digit, such as a lone `}`, to the turn that wrote the code on
/// both sides of them.
fn bridge_filler(file_lines: &[&str], origins: &mut [Option<usize>]) {
    let mut previous_code = 0;
    for (index, line) in file_lines.iter().enumerate() {
        if !line.contains(char::is_alphanumeric) {
            continue;
        }
        let origin = origins[index];
        if origin.is_some() && origin == origins[previous_code] {
            origins[previous_code..index].fill(origin);
        }
        previous_code = index;
    }
}
