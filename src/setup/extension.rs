//! Installs and removes an extension, which is a JavaScript file that runs `sessnote hook`. It is
//! for agents that cannot be configured to run shell commands at their events.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::generated::{CommentSyntax, GeneratedFile};
use super::{Condition, FileEdit};

/// The string literal in an extension's template that is replaced with sessnote's path.
const PLACEHOLDER: &str = r#""{program}""#;

pub struct ExtensionFile {
    file: GeneratedFile,
    /// The extension's code, with [`PLACEHOLDER`] where sessnote's path belongs.
    template: &'static str,
}

impl ExtensionFile {
    pub fn read(path: &Path, template: &'static str) -> Result<Self> {
        Ok(Self { file: GeneratedFile::read(path, CommentSyntax("// ", ""))?, template })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Tells whether the file exists and sessnote wrote it, even if the user has edited it since.
    pub fn is_ours(&self) -> bool {
        self.file.is_ours()
    }

    /// Returns the path of the sessnote that the file calls. The path is read from the line that
    /// starts like the placeholder's line in the template, such as `const PROGRAM = `.
    pub fn program(&self) -> Option<String> {
        let (before, _) = self.template.lines().find_map(|line| line.split_once(PLACEHOLDER))?;
        let text = self.file.text();
        let rest = text.lines().find_map(|line| line.strip_prefix(before))?;
        serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
    }

    /// Tells whether the file is unedited, but has the code of another version of sessnote.
    pub fn is_outdated(&self) -> bool {
        let program = self.program().unwrap_or_default();
        self.file.condition() == Condition::Intact && !self.file.holds(&self.code_for(&program))
    }

    /// Plans to write an extension that runs `program`, the path of sessnote. A file that the user
    /// has edited is left alone if it already runs `program`. Fails if the path holds a file that
    /// sessnote did not write.
    pub fn register(&mut self, program: &str) -> Result<()> {
        match self.file.condition() {
            Condition::Foreign => bail!(
                "sessnote did not write {}, so it was left untouched; rename it and try again",
                self.path().display()
            ),
            Condition::Edited if self.program().as_deref() == Some(program) => {}
            _ => {
                let step = format!("write the extension that runs {program} hook");
                self.file.plan_write(&self.code_for(program), step);
            }
        }
        Ok(())
    }

    /// Plans to remove the file, if sessnote wrote it.
    pub fn unregister(&mut self) {
        self.file.plan_removal("remove our extension");
    }

    /// Returns the planned change, which has not been written yet.
    pub fn into_edit(self) -> FileEdit {
        self.file.into_edit()
    }

    fn code_for(&self, program: &str) -> String {
        // A JSON string is a JavaScript string too, so no character of the path becomes code.
        self.template.replace(PLACEHOLDER, &Value::from(program).to_string())
    }
}

#[cfg(test)]
#[test]
fn any_path_is_read_back_and_an_older_extension_is_replaced() {
    use super::Change;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("extensions/sessnote.js");
    let program = r#"C:\it's "$x" `y`\sessnote.exe"#;
    let mut older =
        ExtensionFile::read(&path, "const PROGRAM = \"{program}\";\nolder()\n").unwrap();
    older.register(program).unwrap();
    older.into_edit().apply().unwrap();

    let mut newer =
        ExtensionFile::read(&path, "const PROGRAM = \"{program}\";\nnewer()\n").unwrap();
    assert_eq!((newer.program().as_deref(), newer.is_outdated()), (Some(program), true));
    newer.register(program).unwrap();
    assert_eq!(newer.into_edit().apply().unwrap(), None);
    assert!(std::fs::read_to_string(path).unwrap().contains("newer()"));
}
