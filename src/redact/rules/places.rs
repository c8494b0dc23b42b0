//! The table of rules for secrets that are recognised by where they stand: in a private key's
//! block, a URL, a header, a command, SQL, a call or a sentence.
//!
//! A value that follows a name, as in `--password x` or `?token=x`, needs no row here, because the
//! `named` module finds it. [`super::PLACEHOLDERS`] explains `{arguments}` and the like in
//! patterns.
//!
//! A row such as `Value(Hash)` gives the least strength that the captured value needs, which is how
//! much it must look like a secret. The order is `Word` (`swordfish`), `Phrase` (joined words),
//! `Mixed` (`hunter2`), `Hash` (hex digits), `Strong` (`Summer2024!`) and `Random`.

use super::Capture::{self, Block, Group, Items, Strings, Value};
use super::Rule;
use crate::redact::value::Strength::{Hash, Mixed, Phrase, Random, Strong, Word};

/// A rule is run only on a text that has one of these literals. `curl{gap} -u` means `curl` with
/// ` -u` soon after it.
type Clues = &'static [&'static str];

/// Builds a rule. `kind` is the label in the mask, `⟨redacted: kind⟩`, and `capture` says which
/// part of a match of `pattern` is the secret. A test checks that the rule matches `example`, in
/// which `{secret}` stands for a password, and `{20}`, `{x20}` and the like for 20 random
/// characters.
const fn place(
    kind: &'static str,
    capture: Capture,
    clues: Clues,
    pattern: &'static str,
    example: &'static str,
) -> Rule {
    Rule { kind, clues, capture, pattern, example }
}

/// Builds a rule for a place where even a plain word is a password.
const fn password(clues: Clues, pattern: &'static str, example: &'static str) -> Rule {
    place("password", Value(Word), clues, pattern, example)
}

/// Builds a rule for a place that often holds something else, so that only a value at least as
/// strong as `Summer2024!` counts as a password.
const fn strong_password(clues: Clues, pattern: &'static str, example: &'static str) -> Rule {
    place("password", Value(Strong), clues, pattern, example)
}

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    // Private keys. The first row takes a whole block, and the second a block that was cut off.
    // Both need key material, so a sentence that mentions the header stays.
    place("private key", Block,
        &["-----BEGIN{gap}PRIVATE"],
        "-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:-{0,4}[^-])*[[:alnum:]+/]{24}(?:-{0,4}[^-])*-{5,}END [A-Z0-9 ]*-----",
        "-----BEGIN {A3} PRIVATE KEY-----\n{64}\n{6}==\n-----END {A3} PRIVATE KEY-----"),
    place("private key", Block,
        &["-----BEGIN{gap}PRIVATE"],
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s>]+[\w-]+: .*)*(?:(?:[[:punct:]\s\d]|\\[nr]|→)*[[:alnum:]+/=]{24,})+(?:\n[ >]*[[:alnum:]+/=]{8,}(?m:$))?",
        "-----BEGIN {A3} PRIVATE KEY-----\n> {64}\n> {12}"),
    place("private key", Value(Random),
        &["Private-Lines"],
        r"Private-Lines: \d+\s+([[:alnum:]+/=]{24,}(?:\n[[:alnum:]+/=]+(?m:$))*)",
        "Private-Lines: 1\n{44}\nPrivate-MAC:"),
    // Connection strings. In the first row, digits between `:` and one of `/?#,` are a port, and
    // not the start of a password.
    place("password", Value(Word),
        &["://{gap}@"],
        r#"://[\w.%+~$@{}=,-]*:(\d{3,}|(?:\d+[!-~&&[^\d"`/?#,]]|[!-~&&[^\d"`/]])(?:[!-~&&[^"`/]]{2,}|[!-~&&[^"`@]]{2,}))@"#,
        "postgres://app:{secret}@db/shop"),
    place("token", Value(Hash),
        &["://{gap}@"],
        r"://([\w-]{20,})(?::[\w-]*)?@",
        "https://{x32}@o1.ingest.sentry.io/2"),
    place("password", Value(Word),
        &["@tcp(", "@unix("],
        r#"\w:([!-~&&[^"'`]]{3,})@(?:tcp|unix)\("#,
        "app:{secret}@tcp(db:3306)/shop"),
    place("password", Value(Word),
        &["oracle:", "sqlplus", "expdp", "impdp"],
        r#"(?:oracle:\w+:|(?:sqlplus|expdp|impdp)(?: -\w+)* ["']?)\w+/"?([!-~&&[^"'`]]{3,}?)"?(?:@[\w/(.:-]+(?:[^!-~]|["'`;,?)=]|$)|\s|$)"#,
        "jdbc:oracle:thin:scott/{secret}@//db:1521/ORCL"),
    strong_password(
        &["connect{gap}@", "conn {gap}@", "rman {gap}@", "scp {gap}@", "rsync {gap}@", "proxy{gap}@", " -u {gap}@"],
        r#"(?i:connect|conn|rman|scp|rsync|proxy| -u)\b[^\n/:]{0,40}?[\w.-][:/]([!-~&&[^"'`/.]]{8,})@\w"#,
        "connect scott/{secret}@orcl"),
    place("password", Value(Word),
        &[":5432:", ":*:", ":6432:", ":5433:"],
        r#"[\w*]:(?:\d{4,5}|\*):[\w*-]+:[\w*.-]+:([!-~&&[^"'`]]{5,})"#,
        "db:5432:shop:app:{secret}"),
    // Other URLs.
    place("signed URL", Value(Hash),
        &["sig=", "signature=", "hmac=", "&hm=", "&s=", "md5={gap}expires", "rlkey=", "_code=", "?key=", "&key=", ";key=", "?code=", "&code=", "appid="],
        r"(?i)[?&;~](?:[\w-]*signature|sig|hmac|hm|s|md5|key|rlkey|code|(?:auth|login)_code|appid)=([\w%+/=~.-]{20,}[\w=~-])",
        "https://files.test/7?expires=1&signature={x64}"),
    place("Telegram token", Value(Random),
        &[":AA"],
        r"\d{8}:(AA[\w-]{30,})",
        "https://api.telegram.org/bot123456789:AA{33}/getMe"),
    place("webhook", Value(Mixed),
        &["IncomingWebhook/", "hooks.zapier"],
        r"(?:IncomingWebhook|hooks\.zapier\.com/hooks/catch)/([\w/-]{12,})",
        "https://a.webhook.office.com/webhookb2/1/IncomingWebhook/{x32}/{x8}"),
    place("API key", Value(Hash),
        &["infura.io/", "alchemy.com/"],
        r"\.(?:io|com)/(?:ws/)?v\d/([\w-]{20,})",
        "https://mainnet.infura.io/v3/{x32}"),
    // Headers and cookies.
    place("bearer token", Value(Hash),
        &["bearer "],
        r"(?i)\bbearer +([\w+/=~%|:.-]{15,}[\w+/=~-])",
        "Bearer {40}"),
    place("authorization", Value(Mixed),
        &["authorization"],
        r#"(?i)authorization["'`\\\]*]*[ :=,>\t\n]+["'`\\\[]*(?:basic|bearer|token|bot|api-?key) +([\w+/=~%|:.-]{7,}[\w+/=~-])"#,
        "Authorization: Basic {22}=="),
    place("authorization", Value(Hash),
        &["authorization"],
        r#"(?i)authorization["'`\\\]*]* ?[:=,][ >\n"'`\\]*(?:[\w-]+ +)?([\w+/=~%|:.-]{19,}[\w+/=~-])"#,
        r#"{"Authorization": "SSWS {40}"}"#),
    place("cookie", Items(Hash),
        &["cookie:", "cookie\"", "cookie'", "cookie =", "cookie=", "--cookie", "curl{gap}-b "],
        r#"(?:(?i:cookie)["']? ?[:=]\s*|(?:--cookie|curl{arguments} -b) +)\$?["']?([\w.-]+=[!-~&&[^'`]]*(?: [\w.-]+(?:=[!-~&&[^'`]]*|;))*)"#,
        "Cookie: theme=dark; sid={x32}; lang=en"),
    place("cookie", Value(Hash),
        &["sessionid=", "sessid=", ".sid=", "_session="],
        r"(?i)(?:sessionid|sessid|\.sid|_session)=([\w%+/=.:]{24,}[\w%+/=.:-]*)",
        "PHPSESSID={x32}"),
    place("cookie", Strings(Hash),
        &["cookies{gap}{"],
        r#"(?i)cookies["']? ?[:=] ?\{([^{}]*)\}"#,
        "cookies={'lang': 'en', 'li_at': '{40}'}"),
    place("cookie", Value(Hash),
        &["\tTRUE\t", "\tFALSE\t"],
        r"\t(?:TRUE|FALSE)\t\d+\t\S+\t([!-~]{16,})",
        ".shop.test\tTRUE\t/\tTRUE\t0\tsid\t{x32}"),
    // Commands. The first row covers flags that many commands use, and most of the others name a
    // command.
    strong_password(
        &[" -p", " -w", " -k ", " -a ", " -x ", " -u ", " --user", " /p", " /rp "],
        r"[ \t](?:-[pPw] ?|-[kaAX] |/r?[pP][ :]|(?:-[uaA] |--user[ =])[\w.@-]+:){secret_word}",
        "rdesktop -u ann -p {secret} host"),
    place("token", Value(Hash),
        &["login ", "service install"],
        r"\b(?:vault login|wandb login|cargo login|cloudflared service install) {secret_argument}",
        "wandb login {x40}"),
    password(
        &["curl{gap} -", "xh -a", "http -a"],
        r#"(?:curl{arguments} (?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])|(?:xh|http) -a )["']?[\w.@$\\{}/+-]*:([!-~&&[^"'`]]{3,})"#,
        "curl -su admin:{secret} https://ci.test"),
    place("token", Value(Hash),
        &["curl{gap} -u"],
        r#"curl{arguments} -u ?["']?([\w-]{20,}):"#,
        "curl -u {x32}: https://api.test"),
    password(
        &["--auth", "-creds", "--basic-auth"],
        r#"(?:--auth|-creds|--basic-auth)[ =]["']?[\w.@-]+:([!-~&&[^"'`]]{5,})"#,
        "skopeo inspect --creds ann:{secret} docker://shop"),
    password(
        &["mysql{gap} -p", "mariadb{gap} -p"],
        r"\b(?:mysql|mariadb)[\w-]*(?: {arguments})? -p{secret_argument}",
        "mysql -u root -p{secret} shop"),
    password(
        &["7z{gap} -p", "rar{gap} -p"],
        r"\b(?:7z[az]?|rar|unrar) {arguments} -p{secret_argument}",
        "7z a -p{secret} backup.7z"),
    password(
        &["sshpass"],
        r"sshpass(?: -\w)* -p ?{secret_argument}",
        "sshpass -p {secret} ssh ann@host"),
    password(
        &["login{gap} -p"],
        r"\b(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf|fly|argocd)(?: {arguments})? login(?: {arguments})? -p[ =]{secret_argument}",
        "docker login -u dev -p {secret} registry.test"),
    password(
        &["mongo{gap} -p", "cqlsh", "cypher-sh", "twine", "rabbitmqadmin"],
        r"\b(?:mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|twine|rabbitmqadmin)(?: -{arguments}| upload{arguments}| mongodb{arguments}| [\w.]+[:/.]{arguments})? -p {secret_argument}",
        "mongosh -u app -p {secret} shop"),
    password(
        &["sqlcmd", "bcp ", "mosquitto_", "ipmitool", "zip{gap} -P", "tsql"],
        r"\b(?:sqlcmd|tsql|bcp|mosquitto_\w+|ipmitool|zip|unzip)(?: {arguments})? -P ?{secret_argument}",
        "sqlcmd -S db -U sa -P {secret}"),
    password(
        &["redis-cli", "valkey-cli"],
        "(?:redis|valkey)-cli(?: {arguments})? (?:-a|(?i:auth)) {secret_argument}",
        "redis-cli -h cache -a {secret} ping"),
    password(
        &["> AUTH "],
        r"\d(?:\[\d+\])?> (?i:auth) (?:\w+ )?{secret_argument}",
        "127.0.0.1:6379> AUTH {secret}"),
    strong_password(
        &["AUTH default", "setuser", "isql ", "airportnetwork", "http-basic", "_passwd", "snmp-server", "netsh", "connect to{gap}using"],
        r"(?:AUTH default |(?i:setuser)[^\n>]*>|(?:isql|airportnetwork|_passwd -b) \S+ \S+ |http-basic\S* \S+ |snmp-server community |netsh{arguments} key=| user \w+ using ){secret_word}",
        "ACL SETUSER app on >{secret} +@all"),
    password(
        &["ldap{gap} -w", "-generic-pass", "-internet-pass"],
        r"(?:\bldap[a-z]+|add-(?:generic|internet)-password)(?: {arguments})? -w {secret_argument}",
        "ldapsearch -D cn=admin -w {secret} -b dc=shop"),
    password(
        &["openssl{gap} -k ", "ssh-keygen"],
        "(?:openssl (?:enc|aes){arguments} -k|ssh-keygen(?: {arguments})? -[NP]) {secret_argument}",
        "ssh-keygen -t ed25519 -N {secret} -f key"),
    password(
        &["smbclient", "rpcclient"],
        r#"(?:smb|rpc)client(?: {arguments})? -U ?["']?[\w\\/.@-]+%([!-~&&[^"'`]]{3,})"#,
        "smbclient //nas/share -U ann%{secret}"),
    password(
        &["lftp"],
        r#"lftp(?: {arguments})? -u ["']?[\w.@-]+,([!-~&&[^"'`]]{3,})"#,
        "lftp -u ann,{secret} ftp.test"),
    password(
        &["htpasswd"],
        r"htpasswd -\w*b\w* (?:\S*[./]\S* )?[\w@-]+ {secret_argument}",
        "htpasswd -bc .htpasswd ann {secret}"),
    password(
        &["rabbitmqctl", "wpa_passph", "mc alias"],
        r"(?:rabbitmqctl (?:add_user|change_password)|wpa_passphrase|mc alias set \S+ \S+) \S+ {secret_argument}",
        "rabbitmqctl add_user app {secret}"),
    password(
        &["net use"],
        r"net (?:user \S+|use {arguments} /user:\S+) {secret_argument}",
        "net user ann {secret} /add"),
    password(
        &["SecureString"],
        "(?i)ConvertTo-SecureString (?:-String )?{secret_argument}",
        "ConvertTo-SecureString '{secret}' -AsPlainText"),
    place("secret", Value(Mixed),
        &["secret set", "secret put", "secrets set", "put-parameter"],
        "(?:secrets? (?:set|put)|put-parameter){arguments} (?:-b|--body|--value)[ =]{secret_argument}",
        "gh secret set DEPLOY --body {secret}"),
    password(
        &["-pass{gap}pass:"],
        r#"-pass(?:in|out|word|certs)? +["']?pass:([!-~&&[^"'`;]]{3,})"#,
        "openssl pkcs12 -in a.p12 -passin pass:{secret} -nodes"),
    place("secret", Value(Mixed),
        &["env add{gap}<<<", "secret set{gap}<<<", "secret put{gap}<<<"],
        r"(?:env add|secret (?:set|put)) \w*(?:KEY|SECRET|TOKEN|PASS){arguments} <<< ?{secret_argument}",
        "vercel env add API_KEY production <<< '{secret}'"),
    place("secret", Value(Strong),
        &["secrets set "],
        r#"secrets set (?:\w+=\S+ )*?\w+=["']?([\w!@#$%^&*+/=-]{12,})(?:["'\s]|$)"#,
        "fly secrets set DB={32}"),
    password(
        &["security import{gap} -P"],
        "security import{arguments} -P {secret_argument}",
        "security import a.p12 -P {secret}"),
    // Secrets that the shell feeds to a command, as with `echo`, or writes to a file of their own.
    place("secret", Value(Mixed),
        &["echo {gap}_pass", "echo {gap}password.txt", "echo {gap}secrets/", "printf {gap}secrets/"],
        r"(?:echo|printf)(?: -\w+| '%s')* {secret_argument} *> *\S*(?:_pass(?:word)?(?:\.txt)?|password\.txt|secrets/[\w-]+(?:\.txt)?)(?:[\s;]|$)",
        "echo '{secret}' > ~/.vault_pass"),
    place("secret", Value(Mixed),
        &["env add", "env update", "env set", "env:set", "secret set", "secrets set", "variable set", "versions add"],
        r"(?:echo|printf)(?: -\w+| '?%s(?:\\n)?'?| \x22%s(?:\\n)?\x22)* {secret_argument} *\|{arguments}(?:(?:env[ :](?:add|update|set)|variable set) \w*(?:KEY|SECRET|TOKEN|PASS|PWD)|secrets? set|secrets versions add)",
        "echo '{secret}' | vercel env add STRIPE_WEBHOOK_SECRET production"),
    password(
        &["-stdin", "sudo -S", "passwd", "kinit", "secret put", "secret create", "secrets create", "--with-token", "passphrase-fd", "cryptsetup"],
        r"(?:echo|printf)(?: -\w+| '%s(?:\\n)?')* {secret_argument} *\|{arguments}(?:password-stdin|sudo -S|passwd --stdin|kinit|secrets? (?:put|create)|--with-token|passphrase-fd|cryptsetup)",
        "echo '{secret}' | sudo -S apt update"),
    strong_password(
        &[" passwd", "smbpasswd"],
        r"(?:echo|printf)(?: -\w+)* {secret_word}[^\n|]*\|{arguments}passwd",
        "echo '{secret}' | smbpasswd -s ann"),
    password(
        &["chpasswd"],
        r#"echo ["']?[\w.-]+:([!-~&&[^"'`]]{3,})["']? *\| *(?:sudo )?chpasswd"#,
        "echo 'ann:{secret}' | chpasswd"),
    password(
        &["sudo -S"],
        "sudo -S{arguments} <<< ?{secret_argument}",
        "sudo -S apt update <<< '{secret}'"),
    password(
        &["word-command", "word_command", "passcommand", "passcmd", "passwordeval"],
        r#"(?i:pass(?:word)?[-_]?(?:command|cmd|eval))[ =:]+["']?(?:echo|printf)(?: -\w+)* {secret_argument}"#,
        r#"restic --password-command "echo {secret}" snapshots"#),
    // Network devices. A digit before the password says how it is stored.
    password(
        &["enable secret", "enable password", "username {gap} secret ", "username {gap} password "],
        r"\b(?:enable|username \S+(?: privilege \d+)?) (?:secret|password)(?: level \d+)? [05789] {secret_argument}",
        "enable secret 0 {secret}"),
    strong_password(
        &["enable secret", "-server key", "isakmp key", "key-string"],
        r"(?:enable secret|(?:tacacs|radius)-server key|isakmp key|key-string) (?:[067] )?{secret_word}",
        "radius-server key {secret}"),
    // SQL.
    password(
        &["identified "],
        r"(?:IDENTIFIED|(?i:(?:user|grant) [^;\n]* identified))(?i: with \w+)? (?i:by) {secret_argument}",
        "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '{secret}';"),
    place("password", Items(Strong),
        &["insert into{gap}pass", "insert into{gap}PASS"],
        r"(?i)insert into [^;(]*\([^;)]*pass(?:word|wd)?\b[^;)]*\)\s*values\s*(\([^;\n]*(?:\n\s*\([^;\n]*)*)",
        "INSERT INTO users (name, password) VALUES ('ann', '{20}');"),
    password(
        &["pragma "],
        "(?i)pragma (?:re)?key ?= ?{secret_argument}",
        "PRAGMA key = '{secret}';"),
    // Calls in code. Each row lists the functions that it covers. The first takes the argument
    // after a user name, and the second takes any string argument that looks strongly like a
    // secret.
    place("password", Value(Mixed),
        &["login(", "auth(", "auth=(", "auth = (", "auth: [", "authenticate(", "credential(", "credentials(", "connect({gap}, \"", "connect({gap}, '", "connection({gap}, \"", "new PDO("],
        r#"(?i)(?:login|auth|authenticate|credentials?|connect|connection|PDO)[ =:]*[(\[](?:[^()\n]*?,)?? *(?:"[\w.@\\-]+"|'[\w.@\\-]+'|\$?\w*user\w*), *(?:"([^"\s]{6,})"|'([^'\s]{6,})')"#,
        r#"smtp.login("ann", "{secret}")"#),
    place("secret", Strings(Strong),
        &["login(", "signin", "auth(", "credential", "user(", "client(", "connect(", "connection(", "hmac", "crypt(", "fernet(", "twilio(", "jwt.", "bcrypt.", "hash(", "hash::", "wifi.begin", "bot.run", "new Stripe(", "new Sequelize(", "ftp(", ".load({gap}toCharArray"],
        r#"(?i)(?:login|signin\w*|auth|credentials?(?:::new)?|(?:create|add)_?\w*user|client|connect|connection|crypt|fernet|twilio|hmac\w*|hmac\.new|(?:jwt|bcrypt)\.\w+|password_hash|hash::make|wifi\.begin|bot\.run|new stripe|new sequelize|ftp|store\.load)\(((?:\(\)|[^)\n"']|"[^"\n]*"|'[^'\n]*')*)"#,
        "jwt.sign(claims, '{secret}')"),
    // Sentences that give a password, usually paired with a user name.
    strong_password(
        &["login", "log in", "sign in", "account", "creds", "credentials", "/pass", "/pw", "/ pass", "/ pw", "ログイン", "アカウント", "認証情報"],
        r"(?i:\b(?:log ?in|sign in|account|creds|credentials)\b|/ ?(?:pass\w*|pw)\b|ログイン|アカウント|認証情報)[^\n/]{0,40}?[\s\x80-\xff]`?(?:[\w@.+-]+`?(?: ?/ ?|:)|[\w.+-]+@[\w.-]+`? and ){secret_word}",
        "The login is ann / {secret} for now."),
    place("password", Value(Mixed),
        &["login{gap}/", "log in{gap}/", "logged in{gap}/", "sign in{gap}/", "account{gap}/", "creds{gap}/", "credentials{gap}/", "user{gap}` / `"],
        r"(?i:\b(?:log ?in|logged in|sign in|account|creds|credentials|user)\b)[^\n/]{0,40}?(?:[\w.+-]+@[\w-]+\.[\w.-]+[`*]* ?/ ?\**|(?:with|as|:\**) `[\w.-]+` / `)`?([[:alpha:]][\w!@#$%^&*+=]{3,}\d{2,}[!@#$%&*]*)(?:[^!-~]|[`*]|[.,;)]+(?:\s|$)|$)",
        "Log in with `admin@shop.dev` / `osakahill{d3}`."),
    place("password", Value(Mixed),
        &[" p:", "\np:", "/p:", " p=", "p/w"],
        r"(?i:\b(?:u|un|usr|user|username|id|login|email|e)) ?[:=] ?[^\s,]+(?:[ /|\n]+(?i:p) ?[:=] ?{secret_word}|, (?i:p) ?[:=] ?([\w!@#$%^&*+]{4,}(?:\d\d|[!@#$%])[\w!@#$%^&*+]*))|\b(?i:p/w)[:= ]+{secret_word}",
        "staging login u: admin p: {secret}"),
    place("password", Value(Mixed),
        &["` / `{gap} to log", "` / `{gap} to sign", "log in{gap}` and `", "login{gap}` and `", "sign in{gap}` and `"],
        r"`[\w.@+-]+` / `([\w!@#$%^&*+]{4,}\d\d[!@#$%&*]*)` to (?:log|sign)|(?i:log ?in|sign in) (?:with|as) `[\w.@+-]+` and `([\w!@#$%^&*+]{4,}\d\d[!@#$%&*]*)`",
        "Use `admin` / `osakahill{d3}` to log in."),
    strong_password(
        &[".com / ", ".dev / ", ".org / ", ".net / ", ".io / ", ".test / ", ".local / "],
        r"[\w.+-]+@[\w.-]+ / {secret_word}",
        "ann@shop.dev / {secret}"),
    strong_password(
        &["admin:", "admin/", "admin /", "root:", "root /"],
        r"(?:^|[^!-~]|`)(?:admin|root)(?::|/| / ){secret_word}",
        "Use admin:{secret} there."),
    // One-time codes and recovery phrases. They are plain digits or words, so only a label such as
    // "verification code" identifies them.
    place("one-time code", Group,
        &["otp", "2fa", "mfa", "_pin", "pin ", "pin=", "pin:", "pin\"", "time code", "time pass", "tion code", "tion_code", "tionCode", "very code", "very_code", "ckup code", "user_code", "device code", "access code", "access_code", "security code", "login code", "sms code", "enter code", "enter the code", "enter this code", "認証コード", "確認コード"],
        r#"(?:(?:\b|_)(?i:t?otp|2fa|mfa|one[- ]time[ _-]?(?:code|pass\w*)|(?:verification|confirmation|authentication|activation|recovery|backup|sms)[ _]?code|user_code|enter (?:the |this )?code)(?i:[ _-]?(?:code|token))?(?:["'`*]* ?[:=]| is| was)?|(?:\b|_)(?i:pin|(?:access|device|login|security)[ _]?code)(?:["'`*]* ?[:=]| is)|\bPIN|(?:認証|確認)コード(?:は|：|:)?) *["'`*]*(\d{4,10}|[A-Z\d]{4,5}-[A-Z\d]{4,5})(?:[^\w.:/%-]|\.\s|\.?$)"#,
        "npm publish --otp={d6}"),
    place("one-time code", Items(Phrase),
        &["recovery codes", "backup codes", "one-time codes", "scratch codes"],
        r"(?i:recovery|backup|one-time|scratch) codes[\w *]{0,20}:?((?:(?:[\s,*`-]|\d+\. )+(?:[[:alnum:]]{4,6}(?:-[[:alnum:]]{4,6})+|\d{8,12})\b)+)",
        "Recovery codes:\n1. 7{x4}-{x5}\n2. 3{x4}-{x5}"),
    place("seed phrase", Group,
        &["mnemonic", "seed phrase", "seed_phrase", "seedphrase", "recovery phrase", "recovery_phrase", "secret phrase", "seed words", "fromPhrase"],
        r#"(?i:mnemonic|fromPhrase|(?:seed|recovery|secret)[ _]?(?:phrase|words))\w*(?:\.from\w*)?["'`*]*(?: is)?[:=(\s"'`*]+([a-z]{3,8}(?: [a-z]{3,8}){11}(?:(?: [a-z]{3,8}){3}){0,4})(?:[^\w ]| [^a-z]|$)"#,
        "MNEMONIC=\"anchor bamboo candle desert engine forest garlic harbor insect jacket kidney lemon\""),
    // Providers' tokens that a prefix alone does not identify, so they must also look random.
    place("AWS key", Value(Random),
        &["ASIA"],
        r"\b(ASIA[A-Z0-9]{16})\b",
        "ASIA{A16}"),
    place("Azure secret", Value(Random),
        &["8Q~", "7Q~"],
        r"([\w~.-]{3}[78]Q~[\w~.-]{31,34})",
        "{3}8Q~{34}"),
    place("Terraform token", Value(Random),
        &[".atlasv1."],
        r"\.atlasv1\.([\w=-]{40,})",
        "abcdefghijklmn.atlasv1.{67}"),
];
