//! How `why` asks git: whatever the user's settings, without fetching, and without hiding a failure.

use super::repository::{DISCOUNT, Repository, TOTAL};
use crate::sandbox::*;

const UNUSUAL_SETTINGS: &str = "\
[blame]\nignoreRevsFile = .git-blame-ignore-revs\n\
[color]\nui = always\n\
[diff]\nnoprefix = false\nmnemonicPrefix = true\nrenames = false\nexternal = false\norderFile = missing\n\
[diff \"banner\"]\ntextconv = sed 1ibanner\n\
[format]\npretty = oneline\n\
[grep]\npatternType = perl\n\
[i18n]\nlogOutputEncoding = cp932\n\
[log]\nshowRoot = false\ndiffMerges = remerge\nshowSignature = true\ndecorate = full\n";

#[test]
fn the_users_settings_change_no_answer() {
    let mut sandbox = Sandbox::new();
    let shop = Repository::at(&sandbox, "shop");
    shop.git(&["init", "-b", "main"]);
    shop.written(0, "値段.py", TOTAL);
    shop.commit(0, "合計を追加");
    shop.git(&["switch", "-c", "topic"]);
    shop.written(1, "cart.py", DISCOUNT);
    shop.commit(1, "Add a discount");
    shop.git(&["switch", "main"]);
    shop.git(&["mv", "値段.py", "total.py"]);
    shop.commit(2, "Rename");
    shop.git(&["merge", "--no-ff", "topic", "-m", "Merge pull request #12 from acme/topic"]);
    let places = ["total.py:1", "total.py", "HEAD", "HEAD~2", "HEAD~2..HEAD", "#12"];
    let before = places.map(|place| shop.run(&["why", place]).success());
    assert_has(&before[0], &["合計を追加"]);

    write(shop.root.join(".git/info/attributes"), "*.py diff=banner\n");
    write(sandbox.home.join(".gitconfig"), UNUSUAL_SETTINGS);
    write(sandbox.home.join(".config/git/attributes"), "* -diff\n");
    sandbox.set("GIT_DIR", "/nowhere");
    sandbox.set("GIT_DIFF_OPTS", "-u9");
    let shop = Repository::at(&sandbox, "shop");
    assert_eq!(places.map(|place| shop.run(&["why", place]).success()), before);
}

#[test]
fn a_repository_that_git_refuses_is_an_error() {
    let mut sandbox = Sandbox::new();
    Repository::new(&sandbox, "shop").written(0, "cart.py", DISCOUNT);
    sandbox.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    for place in ["cart.py:1", "HEAD"] {
        let error = Repository::at(&sandbox, "shop").run(&["why", place]).failure();
        assert_has(&error, &["safe.directory"]);
    }
}

#[test]
fn a_partial_clone_fetches_nothing_and_names_the_remedy() {
    let sandbox = Sandbox::new();
    let shop = Repository::new(&sandbox, "shop");
    shop.written(0, "cart.py", TOTAL);
    shop.commit(0, "Add totals");
    shop.written(1, "cart.py", &[TOTAL, DISCOUNT].concat());
    shop.commit(1, "Add a discount");
    shop.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", text(&shop.root));
    sandbox.git(&sandbox.root, &["clone", "--filter=blob:none", &url, "clone"]);

    let clone = Repository::at(&sandbox, "clone");
    let objects = files(&clone.root.join(".git/objects"));
    assert_has(&clone.run(&["why", "cart.py:1"]).failure(), &["partial clone", "git blame"]);
    assert_eq!(files(&clone.root.join(".git/objects")), objects);
    clone.git(&["blame", "cart.py"]);
    assert_eq!(column(&clone.why("cart.py:1"), "evidence")[0], "line");
}

#[test]
fn a_repository_without_a_commit_is_no_failure() {
    let sandbox = Sandbox::new();
    let shop = Repository::at(&sandbox, "shop");
    shop.git(&["init"]);
    let session = shop.written(0, "cart.py", DISCOUNT);
    for place in ["cart.py:1", "cart.py"] {
        assert_eq!(shop.sessions_behind(place), [session.id.as_str()]);
    }
    assert_eq!(shop.sessions_behind("#12"), [""; 0]);
}
