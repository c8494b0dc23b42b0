//! Every fake secret is built at run time, so that no scanner flags this file.

use super::*;

const MIXED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &str = "0123456789abcdef";

fn random(alphabet: &str, len: usize, seed: u64) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| char::from(alphabet.as_bytes()[dice.usize(..alphabet.len())])).collect()
}

fn clean(text: &str) -> String {
    let mut text = text.to_owned();
    Redactor { enabled: true, ..Redactor::default() }.clean(&mut text);
    text
}

#[test]
fn provider_tokens_go_also_inside_japanese_text() {
    let body = |len| random(MIXED, len, 1);
    for (token, kind) in [
        (format!("sk-ant-api03-{}AA", body(93)), "Anthropic key"),
        (format!("sk-proj-{}", body(80)), "OpenAI key"),
        (format!("sk-{}", body(48)), "OpenAI key"),
        (format!("ghp_{}", body(36)), "GitHub token"),
        (format!("github_pat_{}_{}", body(22), body(59)), "GitHub token"),
        (format!("glpat-{}", body(20)), "GitLab token"),
        (format!("AKIA{}", body(16).to_uppercase()), "AWS key"),
        (format!("AIza{}", body(35)), "Google key"),
        (format!("xoxb-{}-{}", random("123", 12, 1), body(24)), "Slack token"),
        (format!("sk_live_{}", body(24)), "Stripe key"),
        (format!("npm_{}", body(36)), "npm token"),
        (format!("pypi-Ag{}", body(60)), "PyPI token"),
        (format!("hf_{}", body(34)), "Hugging Face token"),
        (format!("eyJ{}.eyJ{}.{}", body(20), body(40), body(43)), "JWT"),
    ] {
        assert_eq!(clean(&format!("鍵は{token}です")), format!("鍵は⟨redacted: {kind}⟩です"));
        assert_eq!(
            clean(&format!(r"a\nTOKEN={token} b")),
            format!(r"a\nTOKEN=⟨redacted: {kind}⟩ b")
        );
    }
}

#[test]
fn literals_in_a_credentials_place_go() {
    for seed in 0..300 {
        for value in [random(MIXED, 24, seed), random(MIXED, 40, seed), random(HEX, 32, seed)] {
            for template in [
                "DB_PASSWORD=@ next",
                "export AWS_SECRET_ACCESS_KEY=\"@\"",
                "  client_secret: @\n",
                r#"{"apiKey": "@", "a": 1}"#,
                r#"{\"password\":\"@\"}"#,
                "tool --token @ --verbose",
                "tool --api-key=@",
                "const API_KEY: &str = \"@\";",
                "https://example.com/?access_token=@&page=2",
                "Server=db;Password=@;Pooling=true",
                "postgres://app:@§db.example.com/shop",
                "curl -u deploy:@ https://example.com",
                "-H 'Authorization: Bearer @'",
                "{\"Authorization\": \"Basic @\"}",
                "X-Api-Key: @",
                "パスワードは@です",
                "設定はpassword: @にしました",
                "**Password:** `@`",
                "**API key**: `@`",
                "AWS Secret Access Key [None]: @",
                "my api key is @ now",
                "API_KEY_PRODUCTION=@",
                r#""secretValue": "@""#,
                r#"{"auth": "@"}"#,
                "auth: { pass: '@' }",
                "client-key-data: @",
                "- name: DB_PASSWORD\n  value: @\n",
                "password: |\n  @\n",
                "ENV API_KEY @",
                "A=${DB_PASSWORD:-@}",
                "define('DB_PASSWORD', '@');",
                "CREATE USER app WITH PASSWORD '@';",
                "CREATE USER app IDENTIFIED BY '@';",
                "SECRET = b\"@\"",
                "<password>@</password>",
                "Authorization: OAuth  @",
                "https://@§example.com/repo.git",
                "curl -u @: https://example.com",
                "curl --user=deploy:@ https://example.com",
                "mysql -u root -p@ shop",
                "docker login -u dev -p @",
                "アクセスキー: @",
                "API キーは @ です",
                "パスワード「@」で",
                "パスワードを@に変更",
            ] {
                let (before, after) = template.split_once('@').unwrap();
                let after = after.replace('§', "@");
                let cleaned = clean(&format!("{before}{value}{after}"));
                let middle =
                    cleaned.strip_prefix(before).and_then(|rest| rest.strip_suffix(&after));
                assert!(
                    middle.is_some_and(|m| m.starts_with('⟨') && m.ends_with('⟩')),
                    "{cleaned}"
                );
            }
        }
    }
}

#[test]
fn passwords_that_people_choose_go() {
    for password in [
        ["hunter", "2"],
        ["Summer", "2024!"],
        ["Tr0ub4", "dor&3"],
        ["SuperSecret", "123"],
        ["Winter_", "2024"],
        ["Test@", "2024xyz"],
    ]
    .map(|p| p.concat())
    {
        for before in ["PASSWORD=", "password: ", "--password ", "DB_PASS="] {
            assert_eq!(
                clean(&format!("{before}{password}")),
                format!("{before}⟨redacted: password⟩")
            );
        }
    }
}

#[test]
fn a_key_block_goes_whole_or_cut() {
    let edge = |which| format!("-----{which} RSA {}-----", "PRIVATE KEY");
    let (begin, end, line) = (edge("BEGIN"), edge("END"), random(MIXED, 64, 1));
    for block in [
        format!("{begin}\n{line}\nAb==\n{end}"),
        format!(r"{begin}\n{line}\n{end}"),
        format!("{begin}\n{line}\n{line}"),
        format!("{begin}\nVersion: 2\n\n{line}"),
    ] {
        assert_eq!(
            clean(&format!("Key: {block}\nIs it valid?")),
            "Key: ⟨redacted: private key⟩\nIs it valid?"
        );
    }
    let mention = format!("It starts with {begin} and ends with {end}.");
    assert_eq!(clean(&mention), mention);
}

#[test]
fn an_odd_or_long_value_goes_whole() {
    let (short, long) = (random(MIXED, 12, 1), random(MIXED, 5000, 1));
    for (before, value, after, kind) in [
        ("postgres://app:", &format!("ab/{short}"), "@db/shop", "password"),
        ("password: ", &format!("Xk9({short}"), "\n", "password"),
        ("openai_key = '", &random(MIXED, 32, 1), "'", "key"),
        ("aws configure set aws_secret_access_key ", &random(MIXED, 40, 1), "", "API key"),
        ("SECRET=", &long, " next", "secret"),
        ("Bearer ", &long, ".", "bearer token"),
    ] {
        let cleaned = clean(&format!("{before}{value}{after}"));
        assert_eq!(cleaned, format!("{before}⟨redacted: {kind}⟩{after}"));
    }
}

#[test]
fn colour_codes_cannot_hide_a_token() {
    assert_eq!(
        clean(&format!("ghp_\x1b[1m{}\x1b[0m", random(MIXED, 36, 1))),
        "⟨redacted: GitHub token⟩"
    );
}

#[test]
fn what_is_no_secret_stays() {
    for text in [
        "let token = next_token();",
        "token = self.lexer.peek2()",
        "password: String, secret: Option<Vec<u8>>, token: Uint8Array",
        "password = hashedPassword2",
        "private_key: Ed25519PrivateKey, pw_passwd: *mut c_char",
        "const MAX_PASSWORD: u32 = 4097u32;",
        "Use the --password option",
        "api_key = os.environ[\"API_KEY\"]",
        "apiKey: process.env.OPENAI_API_KEY,",
        "API_KEY=$API_KEY PASSWORD=${DB_PASSWORD} TOKEN=$(gh auth token)",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=your-api-key-here SECRET=<secret> PASSWORD=******** PASSWORD=changeme",
        "ANTHROPIC_API_KEY=sk-ant-api03-...",
        "PWD=/home/dev/shop private_key: ~/.ssh/id_ed25519",
        "max_tokens: 4096000, token_count=1234567, tokenizer=gpt2-large",
        "commit 3f9a1c2d4e5b60718293a4b5c6d7e8f901234567",
        "token: 7c1e9a42-5b3d-4f08-9a6e-2d41c8b7f035",
        "cache_key: user_profile_v2, primary_key=customer_id",
        "postgres://user:password@localhost:5432/db and https://example.com:8080/a@b",
        "Authorization: Bearer $TOKEN, Authorization: Bearer <token>, Bearer authentication",
        "password: required, \"password\": \"Enter your password\"",
        "if password == \"\" { Token::Identifier2 }",
        "a task-management-system-with-a-long-name-indeed and docker run -u 1000:1001",
        "パスワードは8文字以上です",
        "$password = $request->password; password = $_POST[\"x\"]; password = cfg->db_password2",
        "DB_PASSWORD=process.env.DB_PASSWORD PASSWORD=os.getenv(\"X\") PASSWORD=`pass show db`",
        "psql --no-password --dbname=shop; mysql --password --host=db1; mysql -h db -p shop_2025",
        "http://localhost:3000?email=a@b.com and https://example.com:8443/users/@me",
        "first_pass = result1, pwd: C:/Users/x1, Password: argon2id, ENABLE_PASSWORD=disabled",
        "CACHE_KEY=3f9a1c2d4e5b60718293a4b5c6d7e8f901234567",
        "the token 3f9a1c2d4e5b60718293a4b5c6d7e8f901234567 and the password is 8-characters",
        "--- PASS: TestCart2 (0.00s)",
        "socks5h://<username>:<password>@proxy-host, the program identified by 'sequence'",
        "pub credentials: authlistener_requestcredentialsasync_ptr,",
        "secret: my-app-v2-k8s-s3-creds",
    ] {
        assert_eq!(clean(text), text);
    }
}
