//! Reads Obsidian's settings files, to list the user's vaults and to see whether a vault uses the
//! Dataview plugin.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use crate::path;
use crate::source::hooks::read_json;

/// Obsidian's settings folder within the home folder, on Linux, macOS, Windows, Flatpak and Snap.
const SETTINGS_FOLDERS: [&str; 5] = [
    ".config/obsidian",
    "Library/Application Support/obsidian",
    "AppData/Roaming/Obsidian",
    ".var/app/md.obsidian.Obsidian/config/obsidian",
    "snap/obsidian/current/.config/obsidian",
];

/// Returns the vaults that Obsidian lists and that still exist, the most recently used first.
/// `home` is the user's home folder.
pub fn known(home: &Path) -> Vec<PathBuf> {
    let mut listed = Vec::new();
    for folder in settings_folders(home) {
        let settings = read_json(&folder.join("obsidian.json"));
        let Some(vaults) = settings["vaults"].as_object() else { continue };
        for vault in vaults.values() {
            if let Some(path) = vault["path"].as_str() {
                let last_used = vault["ts"].as_u64();
                listed.push((Reverse(last_used), path::on_this_system(path)));
            }
        }
    }
    listed.sort();
    let mut paths = Vec::new();
    for (_, path) in listed {
        if path.is_dir() && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// Returns the folders in which Obsidian may keep its settings.
fn settings_folders(home: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::from(SETTINGS_FOLDERS.map(|folder| home.join(folder)));
    for (variable, name) in [("XDG_CONFIG_HOME", "obsidian"), ("APPDATA", "Obsidian")] {
        if let Some(parent) = env::var_os(variable) {
            folders.push(Path::new(&parent).join(name));
        }
    }
    // Under WSL, Obsidian itself runs on Windows.
    if env::var_os("WSL_DISTRO_NAME").is_some()
        && let Ok(on_windows) = glob::glob("/mnt/c/Users/*/AppData/Roaming/[Oo]bsidian")
    {
        folders.extend(on_windows.flatten());
    }
    folders
}

/// Tells whether Obsidian's Dataview plugin is enabled in a vault.
pub fn has_dataview(vault: &Path) -> bool {
    let plugins = read_json(&vault.join(".obsidian/community-plugins.json"));
    plugins.as_array().is_some_and(|ids| ids.iter().any(|id| id == "dataview"))
}
