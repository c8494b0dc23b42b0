//! Turns a git remote's URL into one canonical name, such as `github.com/acme/shop`.

/// Returns a remote as `host/path`, which is the same over HTTPS and SSH and holds no credentials.
/// Returns `None` for a remote that is a folder.
pub fn remote_name(url: &str) -> Option<String> {
    // The path follows a slash in `https://host/path`, and a colon in `git@host:path`.
    let (rest, separator) = match url.split_once("://") {
        Some((_, rest)) => (rest, '/'),
        None => (url, ':'),
    };
    // The credentials are cut off first, since a password may hold `/`, `:`, `?` or `#`.
    let rest = rest.rsplit('@').next()?;
    let rest = rest.split(['?', '#', ' ']).next()?;
    let (authority, path) = rest.split_once(separator)?;
    let host = authority.split(':').next()?.to_ascii_lowercase();
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    // A single letter before a colon is a Windows drive.
    if host.len() <= 1 || host.contains(crate::path::SEPARATORS) || path.is_empty() {
        return None;
    }
    Some(format!("{host}/{path}"))
}

/// Returns `acme/shop` for `github.com/acme/shop`. The host is left out, since it may be an alias
/// from the user's SSH config.
pub fn repository_path(remote_name: &str) -> &str {
    remote_name.split_once('/').map_or(remote_name, |(_, path)| path)
}

/// Returns `shop` for `github.com/acme/shop`. A fork usually has the same name as its original.
pub fn repository_name(remote_name: &str) -> &str {
    remote_name.rsplit('/').next().unwrap_or(remote_name)
}

#[cfg(test)]
mod tests {
    use super::remote_name;

    #[test]
    fn a_remote_has_one_name_and_no_credentials() {
        for url in [
            "https://example.com/acme/shop.git",
            "https://dev:pa/ss@w#rd@Example.com:8443/acme/shop/",
            "https://example.com/acme/shop?token=secret",
            "git@example.com:acme/shop.git",
            "ssh://git@example.com:2222/acme/shop",
        ] {
            assert_eq!(remote_name(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for folder in ["/srv/shop.git", "../shop", "file:///srv/shop", r"C:\shop", "./a:b"] {
            assert_eq!(remote_name(folder), None, "{folder}");
        }
    }
}
