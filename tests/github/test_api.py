import time

import pytest

from provediff.github.api import Api, ApiError, RateLimitError
from tests.github.stand_in import COMMENTS, TOKEN, GitHub


def test_each_kind_of_limit_sets_its_own_wait(github):
    used_up = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) - 5}
    github.refusals = [
        ("GET", 429, {"Retry-After": 7}, ""),
        ("GET", 403, used_up, ""),
        ("GET", 403, {}, "You have exceeded a secondary rate limit"),
        ("GET", 502, {}, ""),
    ]
    waits = []
    assert list(Api(TOKEN, github.url, 1000, waits.append).pages(COMMENTS)) == [[]]
    assert waits == [7, 1, 240, 8]


def test_a_limit_that_never_lifts_ends_the_attempts(github):
    github.refusals = [("GET", 429, {"Retry-After": 0}, "")] * 9
    with pytest.raises(RateLimitError):
        Api(TOKEN, github.url).request("GET", COMMENTS)
    assert len(github.requests) == 5


def test_a_post_that_may_have_arrived_is_not_sent_again(github):
    github.refusals = [("POST", 502, {}, "Bad gateway")]
    with pytest.raises(ApiError, match="502: Bad gateway"):
        Api(TOKEN, github.url).request("POST", COMMENTS, {"body": "Hello"})
    assert len(github.requests) == 1


def test_a_redirect_is_followed_only_inside_the_api(github, tmp_path):
    api = Api(TOKEN, github.url)
    github.refusals = [("POST", 307, {"Location": COMMENTS}, "")]
    assert api.request("POST", "/repos/town/old-name/issues/7/comments", {"body": "Hi"})["body"] == "Hi"
    with GitHub(tmp_path) as other:
        github.refusals = [("GET", 301, {"Location": other.url + COMMENTS}, "")]
        with pytest.raises(ApiError, match="outside its API"):
            api.request("GET", COMMENTS)
        other.shutdown()
    assert other.requests == []
