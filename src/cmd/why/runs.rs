//! Groups a file's lines into runs. A run is a stretch of neighbouring lines that one turn wrote,
//! or that no known turn wrote.
//!
//! A turn is one prompt with its response. A finding names a turn and the lines that it wrote. A
//! line's origin is the index of the finding that the line is credited to.

use std::ops::RangeInclusive;

use crate::query::why::trace::Finding;

/// Neighbouring lines with the same origin.
pub struct LineRun {
    /// The line numbers, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The index of the finding whose turn wrote the lines, or `None` if no known turn wrote them.
    pub finding: Option<usize>,
}

/// Splits the lines whose numbers are in `range` into runs. A blank line or a lone brace between
/// two lines of one turn joins that turn's run, whoever wrote it.
pub fn split_into_runs(
    file_lines: &[&str],
    range: RangeInclusive<usize>,
    findings: &[Finding],
) -> Vec<LineRun> {
    let mut origins = vec![None; file_lines.len()];
    // If several findings have a line, the earliest in the list is its origin. The loop runs
    // backwards, so that the earliest overwrites the others.
    for (index, finding) in findings.iter().enumerate().rev() {
        for number in finding.lines.iter().cloned().flatten() {
            if let Some(origin) = origins.get_mut(number - 1) {
                *origin = Some(index);
            }
        }
    }
    fill_punctuation_lines(file_lines, &mut origins);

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

/// Assigns lines with no letter or digit, such as a blank line or a lone `}`, to the turn that
/// wrote the code on both sides of them. They are left alone if the two sides differ in origin.
fn fill_punctuation_lines(file_lines: &[&str], origins: &mut [Option<usize>]) {
    let mut previous_code_index = 0;
    for (index, line) in file_lines.iter().enumerate() {
        if !line.contains(char::is_alphanumeric) {
            continue;
        }
        let origin = origins[index];
        if origin.is_some() && origin == origins[previous_code_index] {
            origins[previous_code_index..index].fill(origin);
        }
        previous_code_index = index;
    }
}
