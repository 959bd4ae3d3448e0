"""The exact search against brute force, on more users than the oracle can enumerate."""

import pytest

import grouprec_dsl as grc
from tests.oracle.staffing import random_mix, staff


def merits(result):
    return [(group.objective or 0, sum(not each.holds for each in group.constraints)) for group in result.groups]


def test_exact_agrees_with_brute_force(seed):
    size, count = [(3, 60), (4, 32), (6, 18)][seed % 3]
    text, top = random_mix(seed, size), 3 if seed % 5 == 0 else 1
    print(text)
    # Brute force searches each group for a subset under two aggregates.
    users = staff(count // 2 + 2 if "and avg" in text else count, seed)
    exact, brute = (grc.solve(text, users, method=method, top=top, explain=False) for method in ("exact", "brute"))
    assert exact.proven and exact.status == brute.status
    for found, best in zip(merits(exact), merits(brute), strict=True):
        assert found[0] == pytest.approx(best[0], rel=1e-9)
        assert "worth" in text or found[1] == best[1]


def test_a_share_per_value_is_met_when_the_size_is_free():
    text = (
        "choose at most 5000 users; include at least 45% of users per gender; include at most 15% of users per region"
    )
    assert grc.solve(text, staff(5000, 1), explain=False).status == "optimal"


@pytest.mark.parametrize(("size", "status"), [(12, "optimal"), (13, "infeasible")])
def test_a_cap_per_team_and_a_cap_on_teams_limit_the_size(size, status):
    text = "include at most 3 users per team; count(distinct team) <= 4"
    assert grc.solve(text, staff(2000, 1), k=size, explain=False).status == status


def test_many_different_values_are_found_among_thousands_of_users():
    text = "let score = merit; count(distinct age) >= 45; include at least 45% of users per gender; avg(age) > 45"
    users = staff(20_000, 2)
    result = grc.solve(text, users, k=50)
    assert result.status == "optimal"
    assert users["age"].gather(result.groups[0].rows).n_unique() >= 45
