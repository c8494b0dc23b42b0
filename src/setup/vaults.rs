//! The vaults that Obsidian knows, and the plugins that a vault has.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files;

/// Where `obsidian.json` is under the home folder: Linux, macOS, Windows, Flatpak and Snap.
const PLACES: [&str; 5] = [
    ".config/obsidian",
    "Library/Application Support/obsidian",
    "AppData/Roaming/Obsidian",
    ".var/app/md.obsidian.Obsidian/config/obsidian",
    "snap/obsidian/current/.config/obsidian",
];

/// The vaults that exist, the most recently used first.
pub fn known(home: &Path) -> Vec<PathBuf> {
    let from_variables = [("XDG_CONFIG_HOME", "obsidian"), ("APPDATA", "Obsidian")]
        .into_iter()
        .filter_map(|(variable, folder)| Some(PathBuf::from(env::var_os(variable)?).join(folder)));
    let in_wsl = env::var_os("WSL_DISTRO_NAME")
        .and_then(|_| glob::glob("/mnt/c/Users/*/AppData/Roaming/[Oo]bsidian").ok());
    let folders = from_variables
        .chain(PLACES.map(|place| home.join(place)))
        .chain(in_wsl.into_iter().flatten().flatten());
    let mut vaults = Vec::new();
    for list in folders.filter_map(|folder| read_json(&folder.join("obsidian.json"))) {
        for vault in list["vaults"].as_object().into_iter().flat_map(|vaults| vaults.values()) {
            vaults.extend(
                vault["path"]
                    .as_str()
                    .map(|path| (Reverse(vault["ts"].as_u64()), crate::path::on_this_system(path))),
            );
        }
    }
    vaults.sort();
    let mut paths: Vec<PathBuf> = Vec::new();
    for (_, path) in vaults {
        if path.is_dir() && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

pub fn has_dataview(vault: &Path) -> bool {
    let plugins = read_json(&vault.join(".obsidian/community-plugins.json"));
    plugins
        .as_ref()
        .and_then(Value::as_array)
        .is_some_and(|ids| ids.iter().any(|id| id == "dataview"))
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_settings(path).ok()??).ok()
}
