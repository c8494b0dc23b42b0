//! Secrets that their place gives away: key blocks, URLs, headers, commands and SQL.
//!
//! A place that a name marks, as in `--password` or `?token=`, needs no row: see `named`. In these
//! patterns, `…` stands for further arguments of a command, `§` for the secret as an argument, and
//! `¶` for the secret as a word without dots, dashes or slashes.

use std::sync::OnceLock;

use super::Match::{self, Block, Items, Strings, Value};
use super::{Look, Rule};

const fn place(
    kind: &'static str,
    clues: &'static str,
    secret: Match,
    pattern: &'static str,
    example: &'static str,
) -> Rule {
    Rule { kind, clues, pattern, secret, example, compiled: OnceLock::new() }
}

/// A place where any word is a password.
const fn command(clues: &'static str, pattern: &'static str, example: &'static str) -> Rule {
    place("password", clues, Value(Look::Word), pattern, example)
}

/// A place that often holds something else, so that a password must look like one.
const fn likely(clues: &'static str, pattern: &'static str, example: &'static str) -> Rule {
    place("password", clues, Value(Look::Strong), pattern, example)
}

#[rustfmt::skip]
pub static RULES: [Rule; 57] = [
    // Private keys: a whole block, then what is left of a cut one. A mention of the header stays.
    place("private key", "-----BEGIN…PRIVATE", Block,
        "-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:-{0,4}[^-])*[[:alnum:]+/]{24}(?:-{0,4}[^-])*-{5,}END [A-Z0-9 ]*-----",
        "-----BEGIN {A3} PRIVATE KEY-----\n{64}\n{6}==\n-----END {A3} PRIVATE KEY-----"),
    place("private key", "-----BEGIN…PRIVATE", Block,
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s>]+[\w-]+: .*)*(?:(?:[[:punct:]\s\d]|\\[nr]|→)*[[:alnum:]+/=]{24,})+(?:\n[ >]*[[:alnum:]+/=]{8,}(?m:$))?",
        "-----BEGIN {A3} PRIVATE KEY-----\n> {64}\n> {12}"),
    place("private key", "Private-Lines", Value(Look::Random),
        r"Private-Lines: \d+\s+([[:alnum:]+/=]{24,}(?:\n[[:alnum:]+/=]+(?m:$))*)",
        "Private-Lines: 1\n{44}\nPrivate-MAC:"),
    // Connection strings. Digits before `/`, `?`, `#` or `,` are a port.
    place("password", "://…@", Value(Look::Word),
        r#"://[\w.%+~$@{}=,-]*:(\d{3,}|(?:\d+[!-~&&[^\d"`/?#,]]|[!-~&&[^\d"`/]])(?:[!-~&&[^"`/]]{2,}|[!-~&&[^"`@]]{2,}))@"#,
        "postgres://app:§@db/shop"),
    place("token", "://…@", Value(Look::Hash),
        r"://([\w-]{20,})(?::[\w-]*)?@",
        "https://{x32}@o1.ingest.sentry.io/2"),
    place("password", "@tcp(|@unix(", Value(Look::Word),
        r#"\w:([!-~&&[^"'`]]{3,})@(?:tcp|unix)\("#,
        "app:§@tcp(db:3306)/shop"),
    place("password", "oracle:|sqlplus|expdp|impdp", Value(Look::Word),
        r#"(?:oracle:\w+:|(?:sqlplus|expdp|impdp)(?: -\w+)* ["']?)\w+/"?([!-~&&[^"'`]]{3,}?)"?(?:@[\w/(.:-]+(?:[^!-~]|["'`;,?)=]|$)|\s|$)"#,
        "jdbc:oracle:thin:scott/§@//db:1521/ORCL"),
    likely("connect…@|conn …@|rman …@|scp …@|rsync …@|proxy…@| -u …@",
        r#"(?i:connect|conn|rman|scp|rsync|proxy| -u)\b[^\n/:]{0,40}?[\w.-][:/]([!-~&&[^"'`/.]]{8,})@\w"#,
        "connect scott/§@orcl"),
    place("password", ":5432:|:*:|:6432:|:5433:", Value(Look::Word),
        r#"[\w*]:(?:\d{4,5}|\*):[\w*-]+:[\w*.-]+:([!-~&&[^"'`]]{5,})"#,
        "db:5432:shop:app:§"),
    // Other URLs.
    place("signed URL", "sig=|signature=|hmac=|&hm=|&s=|md5=…expires|rlkey=|_code=|?key=|&key=|;key=|?code=|&code=|appid=", Value(Look::Hash),
        r"(?i)[?&;~](?:[\w-]*signature|sig|hmac|hm|s|md5|key|rlkey|code|(?:auth|login)_code|appid)=([\w%+/=~.-]{20,}[\w=~-])",
        "https://files.test/7?expires=1&signature={x64}"),
    place("Telegram token", ":AA", Value(Look::Random),
        r"\d{8}:(AA[\w-]{30,})",
        "https://api.telegram.org/bot123456789:AA{33}/getMe"),
    place("webhook", "IncomingWebhook/|hooks.zapier", Value(Look::Mixed),
        r"(?:IncomingWebhook|hooks\.zapier\.com/hooks/catch)/([\w/-]{12,})",
        "https://a.webhook.office.com/webhookb2/1/IncomingWebhook/{x32}/{x8}"),
    place("API key", "infura.io/|alchemy.com/", Value(Look::Hash),
        r"\.(?:io|com)/(?:ws/)?v\d/([\w-]{20,})",
        "https://mainnet.infura.io/v3/{x32}"),
    // Headers and cookies.
    place("bearer token", "bearer ", Value(Look::Hash),
        r"(?i)\bbearer +([\w+/=~%|:.-]{15,}[\w+/=~-])",
        "Bearer {40}"),
    place("authorization", "authorization", Value(Look::Mixed),
        r#"(?i)authorization["'`\\\]*]*[ :=,>\t\n]+["'`\\\[]*(?:basic|bearer|token|bot|api-?key) +([\w+/=~%|:.-]{7,}[\w+/=~-])"#,
        "Authorization: Basic {22}=="),
    place("authorization", "authorization", Value(Look::Hash),
        r#"(?i)authorization["'`\\\]*]* ?[:=,][ >\n"'`\\]*(?:[\w-]+ +)?([\w+/=~%|:.-]{19,}[\w+/=~-])"#,
        r#"{"Authorization": "SSWS {40}"}"#),
    place("cookie", r#"cookie:|cookie"|cookie'|cookie =|cookie=|--cookie|curl…-b "#, Items(Look::Hash),
        r#"(?:(?i:cookie)["']? ?[:=]\s*|(?:--cookie|curl… -b) +)\$?["']?([\w.-]+=[!-~&&[^'`]]*(?: [\w.-]+(?:=[!-~&&[^'`]]*|;))*)"#,
        "Cookie: theme=dark; sid={x32}; lang=en"),
    place("cookie", "sessionid=|sessid=|.sid=|_session=", Value(Look::Hash),
        r"(?i)(?:sessionid|sessid|\.sid|_session)=([\w%+/=.:]{24,}[\w%+/=.:-]*)",
        "PHPSESSID={x32}"),
    place("cookie", "cookies…{", Strings(Look::Hash),
        r#"(?i)cookies["']? ?[:=] ?\{([^{}]*)\}"#,
        "cookies={'lang': 'en', 'li_at': '{40}'}"),
    place("cookie", "\tTRUE\t|\tFALSE\t", Value(Look::Hash),
        r"\t(?:TRUE|FALSE)\t\d+\t\S+\t([!-~]{16,})",
        ".shop.test\tTRUE\t/\tTRUE\t0\tsid\t{x32}"),
    // Commands: the flags that many of them use, and then those whose flag is known.
    likely(" -p| -w| -k | -a | -x | -u | --user| /p| /rp ",
        r"[ \t](?:-[pPw] ?|-[kaAX] |/r?[pP][ :]|(?:-[uaA] |--user[ =])[\w.@-]+:)¶",
        "rdesktop -u ann -p § host"),
    place("token", "login |service install", Value(Look::Hash),
        r"\b(?:vault login|wandb login|cargo login|cloudflared service install) §",
        "wandb login {x40}"),
    command("curl… -|xh -a|http -a",
        r#"(?:curl… (?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])|(?:xh|http) -a )["']?[\w.@$\\{}/+-]*:([!-~&&[^"'`]]{3,})"#,
        "curl -su admin:§ https://ci.test"),
    place("token", "curl… -u", Value(Look::Hash),
        r#"curl… -u ?["']?([\w-]{20,}):"#,
        "curl -u {x32}: https://api.test"),
    command("--auth|-creds|--basic-auth",
        r#"(?:--auth|-creds|--basic-auth)[ =]["']?[\w.@-]+:([!-~&&[^"'`]]{5,})"#,
        "skopeo inspect --creds ann:§ docker://shop"),
    command("mysql… -p|mariadb… -p",
        r"\b(?:mysql|mariadb)[\w-]*(?: …)? -p§",
        "mysql -u root -p§ shop"),
    command("7z… -p|rar… -p", r"\b(?:7z[az]?|rar|unrar) … -p§", "7z a -p§ backup.7z"),
    command("sshpass", r"sshpass(?: -\w)* -p ?§", "sshpass -p § ssh ann@host"),
    command("login… -p",
        r"\b(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf|fly|argocd)(?: …)? login(?: …)? -p[ =]§",
        "docker login -u dev -p § registry.test"),
    command("mongo… -p|cqlsh|cypher-sh|twine|rabbitmqadmin",
        r"\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|twine|rabbitmqadmin)(?: -…| upload…| mongodb…| [\w.]+[:/.]…)? -p §",
        "mongosh -u app -p § shop"),
    command("sqlcmd|bcp |mosquitto_|ipmitool|zip… -P|tsql",
        r"\b(?:sqlcmd|tsql|bcp|mosquitto_\w+|ipmitool|zip|unzip)(?: …)? -P ?§",
        "sqlcmd -S db -U sa -P §"),
    command("redis-cli|valkey-cli",
        "(?:redis|valkey)-cli(?: …)? (?:-a|(?i:auth)) §",
        "redis-cli -h cache -a § ping"),
    command("> AUTH ", r"\d(?:\[\d+\])?> (?i:auth) (?:\w+ )?§", "127.0.0.1:6379> AUTH §"),
    likely("AUTH default|setuser|isql |airportnetwork|http-basic|_passwd|snmp-server|netsh|connect to…using",
        r"(?:AUTH default |(?i:setuser)[^\n>]*>|(?:isql|airportnetwork|_passwd -b) \S+ \S+ |http-basic\S* \S+ |snmp-server community |netsh… key=| user \w+ using )¶",
        "ACL SETUSER app on >§ +@all"),
    command("ldap… -w|-generic-pass|-internet-pass",
        r"(?:\bldap[a-z]+|add-(?:generic|internet)-password)(?: …)? -w §",
        "ldapsearch -D cn=admin -w § -b dc=shop"),
    command("openssl… -k |ssh-keygen",
        "(?:openssl (?:enc|aes)… -k|ssh-keygen(?: …)? -[NP]) §",
        "ssh-keygen -t ed25519 -N § -f key"),
    command("smbclient|rpcclient",
        r#"(?:smb|rpc)client(?: …)? -U ?["']?[\w\\/.@-]+%([!-~&&[^"'`]]{3,})"#,
        "smbclient //nas/share -U ann%§"),
    command("lftp",
        r#"lftp(?: …)? -u ["']?[\w.@-]+,([!-~&&[^"'`]]{3,})"#,
        "lftp -u ann,§ ftp.test"),
    command("htpasswd",
        r"htpasswd -\w*b\w* (?:\S*[./]\S* )?[\w@-]+ §",
        "htpasswd -bc .htpasswd ann §"),
    command("rabbitmqctl|wpa_passph|mc alias",
        r"(?:rabbitmqctl (?:add_user|change_password)|wpa_passphrase|mc alias set \S+ \S+) \S+ §",
        "rabbitmqctl add_user app §"),
    command("net use", r"net (?:user \S+|use … /user:\S+) §", "net user ann § /add"),
    command("SecureString",
        "(?i)ConvertTo-SecureString (?:-String )?§",
        "ConvertTo-SecureString '§' -AsPlainText"),
    place("secret", "secret set|secret put|secrets set|put-parameter", Value(Look::Mixed),
        "(?:secrets? (?:set|put)|put-parameter)… (?:-b|--body|--value)[ =]§",
        "gh secret set DEPLOY --body §"),
    // Passwords piped into a command.
    command("-stdin|sudo -S|passwd|kinit|secret put|secret create|secrets create|--with-token",
        r"(?:echo|printf)(?: -\w+| '%s(?:\\n)?')* § *\|…(?:password-stdin|sudo -S|passwd --stdin|kinit|secrets? (?:put|create)|--with-token)",
        "echo '§' | sudo -S apt update"),
    likely(" passwd|smbpasswd", r"(?:echo|printf)(?: -\w+)* ¶[^\n|]*\|…passwd", "echo '§' | smbpasswd -s ann"),
    command("chpasswd",
        r#"echo ["']?[\w.-]+:([!-~&&[^"'`]]{3,})["']? *\| *(?:sudo )?chpasswd"#,
        "echo 'ann:§' | chpasswd"),
    command("sudo -S", "sudo -S… <<< ?§", "sudo -S apt update <<< '§'"),
    // SQL.
    command("identified ",
        r"(?:IDENTIFIED|(?i:(?:user|grant) [^;\n]* identified))(?i: with \w+)? (?i:by) §",
        "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '§';"),
    place("password", "insert into…pass|insert into…PASS", Items(Look::Strong),
        r"(?i)insert into [^;(]*\([^;)]*pass(?:word|wd)?\b[^;)]*\)\s*values\s*(\([^;\n]*(?:\n\s*\([^;\n]*)*)",
        "INSERT INTO users (name, password) VALUES ('ann', '{20}');"),
    command("pragma ", "(?i)pragma (?:re)?key ?= ?§", "PRAGMA key = '§';"),
    // Code: a password that follows a user name, and any argument that looks like a secret.
    place("password", r#"login(|auth(|auth=(|auth = (|auth: [|authenticate(|credential(|credentials(|connect(…, "|connect(…, '|connection(…, "|new PDO("#, Value(Look::Mixed),
        r#"(?i)(?:login|auth|authenticate|credentials?|connect|connection|PDO)[ =:]*[(\[](?:[^()\n]*?,)?? *(?:"[\w.@\\-]+"|'[\w.@\\-]+'|\$?\w*user\w*), *(?:"([^"\s]{6,})"|'([^'\s]{6,})')"#,
        r#"smtp.login("ann", "§")"#),
    place("secret", "login(|signin|auth(|credential|user(|client(|connect(|connection(|hmac|crypt(|fernet(|twilio(|jwt.|bcrypt.|hash(|hash::|wifi.begin|bot.run|new Stripe(|new Sequelize(|ftp(|.load(…toCharArray", Strings(Look::Strong),
        r#"(?i)(?:login|signin\w*|auth|credentials?(?:::new)?|(?:create|add)_?\w*user|client|connect|connection|crypt|fernet|twilio|hmac\w*|hmac\.new|(?:jwt|bcrypt)\.\w+|password_hash|hash::make|wifi\.begin|bot\.run|new stripe|new sequelize|ftp|store\.load)\(((?:\(\)|[^)\n"']|"[^"\n]*"|'[^'\n]*')*)"#,
        "jwt.sign(claims, '§')"),
    // Prose: a user name and a password as a pair.
    likely("login|log in|sign in|account|creds|credentials|/pass|/pw|/ pass|/ pw|ログイン|アカウント|認証情報",
        r"(?i:\b(?:log ?in|sign in|account|creds|credentials)\b|/ ?(?:pass\w*|pw)\b|ログイン|アカウント|認証情報)[^\n/]{0,40}?[\s\x80-\xff]`?(?:[\w@.+-]+`?(?: ?/ ?|:)|[\w.+-]+@[\w.-]+`? and )¶",
        "The login is ann / § for now."),
    likely("admin:|admin/|admin /|root:|root /", r"(?:^|[^!-~]|`)(?:admin|root)(?::|/| / )¶", "Use admin:§ there."),
    // Tokens that need more than their prefix to be told from words.
    place("AWS key", "ASIA", Value(Look::Random),
        r"\b(ASIA[A-Z0-9]{16})\b",
        "ASIA{A16}"),
    place("Azure secret", "8Q~|7Q~", Value(Look::Random),
        r"([\w~.-]{3}[78]Q~[\w~.-]{31,34})",
        "{3}8Q~{34}"),
    place("Terraform token", ".atlasv1.", Value(Look::Random),
        r"\.atlasv1\.([\w=-]{40,})",
        "abcdefghijklmn.atlasv1.{67}"),
];
