"""Which parts of an address an agent sees, and which a note keeps."""

import random
import uuid
from urllib.parse import quote

import pytest

from elbowroom.services.tabs.privacy.masking import mask_address, mask_text, mask_title
from elbowroom.services.toolkit.gate import MASK
from tests.support.credentials import HEX, PLAIN, made_up_credentials

RANDOM = "Zk3vQ9xT1mB7wLp2Rj8Hc5Ny"
HASH = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.mark.parametrize("reader", ["agent", "user"])
@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("https://a.test/?token=$&page=2", "abc123"),
        ("https://a.test/#access_token=$&token_type=bearer", "abc"),
        ("https://a.test/?code=$&state=$", "xyz"),
        ("https://a.test/oauth/callback?code=$", "plainword"),
        ("https://a.test/login?p=$", "hunter2"),
        ("https://a.test/login?p=$", "sunshine"),
        ("https://a.test/?user=ann&p=$", "sunshine"),
        ("https://a.test/?passwort=$&password_confirm=$&newpass=$&secret_key=$", "sunshine"),
        ("https://a.test/?code=$&access_code=$", "4821"),
        ("https://a.test/?action=reset&c=$", "4821"),
        ("https://a.test/#token:$", "abc123"),
        ("https://a.test/activate/$", "WDJB-MJHT"),
        ("https://a.test/?password=$", "/a?b;c=d/e"),
        ("https://a.test/?user%5Bpassword%5D=$", "x"),
        ("https://a.test/?API_KEY=$&apiKey=$&x-api-key=$&%74oken=$", "k"),
        ("https://a.test/f?X-Amz-Credential=$&X-Amz-Signature=$&X-Amz-Expires=60", "0a1b"),
        ("https://a.test/weather?q=London&appid=$", HASH),
        ("https://a.test/?key=$&auth=$", "hunter2"),
        ("https://a.test/cart;jsessionid=$", "0A1B2C"),
        ("https://a.test/reset/$", "abc123"),
        ("https://a.test/reset/42/$", "blue-horse-71"),
        ("https://a.test/account/reset-password/$/", "550e8400-e29b-41d4-a716-446655440000"),
        ("https://a.test/#/verifyEmail/$", RANDOM),
        ("https://a.test/reset?$", RANDOM),
        ("https://a.test/reset/$", RANDOM + "=="),
        ("https://a.test/ical/$/basic.ics", f"private-{HASH}"),
        ("https://hooks.chat.test/services/T01/B02/$", RANDOM),
        *(("https://a.test/view/$?q=$", credential) for credential in made_up_credentials()[:5]),
        ("ftp://me:$@a.test/", "p@ss"),
        ("https://$@git.test/repo", RANDOM),
        ("view-source:https://a.test/?token=$", "abc"),
        ("https://a.test/?next=https://b.test/?token=$", "abc"),
        ("https://a.test/?next=" + quote("/reset/$", safe="$"), "abc123"),
        ("https://a.test/out/" + quote("https://me:$@b.test/?token=$&a=1", safe="$"), "abc"),
        ("https://a.test/?u=" + quote("https://b.test/?u=" + quote("/?pwd=$", safe="$"), safe="$"), "abc"),
    ],
)
def test_a_credential_is_masked_for_everyone_and_the_rest_of_the_address_is_kept(template, secret, reader):
    masked = mask_address(template.replace("$", secret), reader)
    assert masked == template.replace("$", MASK)
    assert mask_address(masked, reader) == masked


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        (f"https://a.test/v2/{RANDOM}", "https://a.test/v2/Zk3v…"),
        (f"https://a.test/document/d/1{RANDOM}-x_{RANDOM}/edit", "https://a.test/document/d/1Zk3…/edit"),
        (f"https://a.test/Plans-for-the-year-{HASH}", "https://a.test/Plans-for-the-year-9f86…"),
        (f"https://a.test/file/a1#{RANDOM}", "https://a.test/file/a1#Zk3v…"),
        (f"https://a.test/{HASH}.pdf", "https://a.test/9f86….pdf"),
        (f"https://{HASH}.tunnel.test/", "https://9f86….tunnel.test/"),
        ("https://a.test/?q=4111+1111+1111+1111", f"https://a.test/?q={MASK}"),
        ("https://a.test/?as=user:ann,password:sun", f"https://a.test/?as={MASK}"),
        (f"https://a.test/?q=is+{HASH}+a+hash", f"https://a.test/?q=is+{MASK}+a+hash"),
        ("https://a.test/j/81234567890", "https://a.test/j/812…"),
        ("https://a.test/xqd-fkzr-wjp", "https://a.test/xqd-…"),
        (f"https://a.test/open?id={RANDOM}&page=2", f"https://a.test/open?id={MASK}&page=2"),
        ("https://a.test/?w=hunter2&n=481516", f"https://a.test/?w={MASK}&n={MASK}"),
        ("https://a.test/?to=ann%40b.test&c=4111-1111-1111-1111", f"https://a.test/?to={MASK}&c={MASK}"),
        ("https://a.test/?vars=" + quote('{"a": "b c d"}'), f"https://a.test/?vars={MASK}"),
    ],
)
def test_what_is_not_plainly_harmless_is_kept_from_agents_but_stays_in_the_users_link(url, shown):
    assert (mask_address(url), mask_address(shown), mask_address(url, "user")) == (shown, shown, url)


@pytest.mark.parametrize(
    "url",
    [
        "https://git.test/a/b/issues?state=open&author=me&sort_key=created_at&q=is%3Aopen+label%3Abug",
        "https://git.test/torvalds/linux/blob/v6.1/arch/x86_64/Kconfig#L10-L20",
        "https://shop.test/?country_code=US&state=CA&keywords=token&from=2024-05-03",
        "https://shop.test/login?country_code=US",
        "https://video.test/watch?v=dQw4w9WgXcQ&t=90s",
        "https://youtu.be/dQw4w9WgXcQ",
        "https://news.test/item?id=38912345",
        "https://forum.test/questions/11227809/why-is-processing-a-sorted-array-faster?page=2",
        "https://papers.test/abs/1706.03762v7",
        "https://blog.test/how-to-reset-your-password/2024/10-steps-that-work",
        "https://docs.test/auth/oauth2/password-reset/getting-started#Step_2",
        "https://search.test/?q=rtx4090+c%2B%2B20+%22password%22&tokenizer=bert&max_tokens=50&token=",
        "https://search.test/?q=%E6%BC%A2%E5%AD%97&hl=zh-CN",
        "https://wiki.test/wiki/Donaudampfschifffahrt_(Begriff)#%E6%BC%A2%E5%AD%97%E6%BC%A2%E5%AD%97",
        "https://a.test/login?next=%2Fsettings%2Fprofile",
        "https://docs.test/activation/torch.nn.ReLU.html#XMLHttpRequest.getResponseHeader",
        "https://shop.test/s?k=rtx4090+gpu&q=nginx+ssl+tls+mtls",
        "https://my-project-docs-preview.pages.test/Untitled12.ipynb",
        "about:blank",
    ],
)
def test_an_ordinary_address_is_left_as_it_is(url):
    assert mask_address(url) == url


@pytest.mark.parametrize("place", ["/$", "/a/$/b.json", "/?x=$", "/?q=$", "/?$", "/#$", "/?u=%2Fa%2F$"])
def test_no_generated_id_reaches_an_agent_wherever_it_stands(place):
    chance = random.Random(place)
    for _ in range(40):
        alphabets = (HEX, PLAIN, PLAIN + "-_", PLAIN.lower(), PLAIN.upper())
        made = ["".join(chance.choices(alphabet, k=chance.randint(20, 64))) for alphabet in alphabets]
        for secret in [*made, str(uuid.UUID(int=chance.getrandbits(128)))]:
            shown = mask_address("https://a.test" + place.replace("$", secret))
            assert not any(secret[start : start + 10] in shown for start in range(len(secret) - 9)), shown


@pytest.mark.parametrize(
    ("title", "url", "masked"),
    [
        ("a.test/?password=a b&x=1", "https://a.test/?password=a%20b&x=1", f"a.test/?password={MASK}&x=1"),
        ("a.test/reset/abc123", "https://a.test/reset/abc123", f"a.test/reset/{MASK}"),
        ("Your code is 481516", "https://a.test/?otp=481516", f"Your code is {MASK}"),
        (f"Shared as {RANDOM}", f"https://a.test/s/{RANDOM}", f"Shared as {MASK}"),
        ("Moved to b.test/?token=abc, sorry", "https://a.test/", f"Moved to b.test/?token={MASK}, sorry"),
        ("Step 1 of 12: password", "https://a.test/?token=1&pwd=password", "Step 1 of 12: password"),
    ],
)
def test_a_title_does_not_give_away_what_the_address_hides(title, url, masked):
    assert mask_title(title, url) == masked


def test_addresses_in_markdown_are_masked_and_the_markup_and_code_survive():
    text = r"[a.test/?api\_key=$](https://a.test/?token=$) and <https://a.test/reset/$>. `flags&bit==0x1f3e`"
    assert mask_text(text.replace("$", "abc123")) == text.replace("$", MASK)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("DB_PASSWORD=$", "hunter2"),
        ('{"api_key": "$"}', HASH),
        ("| **API key** | `$` |", HASH),
        ("Authorization: Bearer $", HASH),
        ("Your password is: $", "Xk3!v9Qp"),
        ("https://a.test/?f=(a|b)&k=$", HASH),
        ("**a.test/s/$**", HASH),
        ("Copy this now: $", RANDOM),
        ("Your key\n\n$", HASH),
        ("Copy `$`", "3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f"),
        ("$ is your Acme verification code - Mail", "482913"),
        ("$ is your Google verification code", "G-482913"),
        ("Your code is $.", "482 913"),
        ("Security code:\n\n**$**", "48291377"),
        ("Ihr Bestätigungscode lautet $", "482913"),
        ("您的验证码是$。", "482913"),
        ("Card $, expires 04/29", "4539 1488 0343 6467"),
    ],
)
def test_a_key_of_no_known_format_is_masked_in_text(template, secret):
    assert secret[-5:] not in mask_text(template.replace("$", secret))


def test_code_and_prose_about_secrets_stay_readable():
    text = f"""token = base64.b64encode(raw); password: string; api_key="YOUR_API_KEY" max_tokens=100000
        Exit code 1073, zip code 94110, 1024 2048 4096 8192 and 31415926535897932384626433832795028841.
        Fixed in {HASH[:12]}: glXGetFBConfigAttribSGIX, Llama3ForCausalLM and TLS_AES_256_GCM_SHA384."""
    assert mask_text(text) == text


def test_nesting_without_end_is_masked_unread():
    assert "abc123" not in mask_address("https://a.test/" + "?u=/" * 5000 + "?token=abc123")
