import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillsift.errors import InputError
from skillsift.execution import Flow
from skillsift.execution.plan import plan
from skillsift.execution.progress import Progress

SUM = {"properties": {"a": {"type": "integer"}, "b": {"type": "integer", "default": 0}}, "required": ["b"]}


@pytest.fixture
def runner(runner_of, function):
    return runner_of(
        function("echo", dict),
        function("add", lambda b, a=0: a + b, input_schema=SUM),
        function("fail", lambda **_: 1 / 0),
        function("build", dict),
        function("deploy", dict, requires=("build",)),
        function("fetch", dict, permissions=("network",)),
    )


@pytest.fixture
def run(runner):
    """Take a flow to its end without a database. Gives the outcome, and the steps that started together."""

    def drive(output=None, **steps):
        progress, waves = Progress(plan(Flow(steps=steps, output=output), runner), {}), []
        while wave := list(progress.due()):
            waves.append(" ".join(sorted(attempt.step for attempt in wave)))
            for attempt in wave:
                progress.end(attempt, runner.run(attempt.skill, attempt.arguments))
        return progress.outcome(), waves

    return drive


def step(skill="echo", args=None, **fields):
    return {"skill": skill, "args": args, **fields}


@pytest.mark.parametrize(
    "steps, cause",
    [
        ({"a": step(args={"x": "$b"}), "b": step(after="a")}, "wait for each other: a -> b -> a"),
        (
            {"read": step(), "b": step(args={"x": ["$raed.rows"]})},
            "refers to \\$raed.rows.*Did you mean 'read'",
        ),
        ({"a": step(when="$inputs.x")}, "refers to \\$inputs.x"),
        ({"a": step(requires="b")}, "names the step 'b'"),
        ({"a": step("ehco")}, "step 'a'.*'echo'"),
        ({"a": step(fallback="absent")}, "step 'a'.*absent"),
        ({"a": step("fetch")}, "needs network"),
        ({"a": step("add", {"a": "x"})}, "a: 'x' is not of type"),
        ({"a": step(), "b": step("add", {"c": "$a"})}, "c: unknown field"),
        ({"a": step(retries=2)}, "not safe to repeat"),
        ({"a": step("deploy")}, "requires 'build'"),
        ({"a": step(), "b": step(loops={"to": "a", "when": True, "at_most": 1})}, "does not come before"),
        ({"a": step(args={"x": "$previous.a"})}, "shares no loop"),
    ],
)
def test_what_is_bound_to_fail_is_refused_before_anything_runs(runner, steps, cause):
    with pytest.raises(InputError, match=cause):
        plan(Flow(steps=steps), runner)
    assert not runner.log.exists()


def test_independent_steps_start_together_and_each_keeps_its_own_result(run):
    outcome, waves = run(
        total=step("add", {"a": "$x.n", "b": "$y.n"}), x=step(args={"n": 1}), y=step(args={"n": 2})
    )
    assert outcome == {"status": "ok", "output": {"x": {"n": 1}, "y": {"n": 2}, "total": 3}}
    assert waves == ["x y", "total"]


def test_a_skills_requirement_orders_the_steps(run):
    assert run(ship=step("deploy"), make=step("build"))[1] == ["make", "ship"]


def test_a_branch_not_taken_is_skipped_with_all_that_needs_it(run):
    outcome, waves = run(
        "$merge",
        size=step("add", {"b": 5}),
        small=step(args={"word": "small"}, when="$size < 3"),
        large=step(args={"word": "large"}, when="$size >= 3"),
        shout=step(args={"word": "$small.word"}),
        merge=step(args={"word": "${small.word?}${large.word?}"}),
    )
    assert (outcome, waves) == ({"status": "ok", "output": {"word": "large"}}, ["size", "large", "merge"])


def test_a_failure_stops_the_job(run):
    outcome, waves = run(a=step("fail"), b=step(after="a"))
    assert (outcome["status"], waves) == ("failed", ["a"])
    assert outcome["message"].startswith("step 'a': ZeroDivisionError")


def test_an_optional_failure_makes_the_result_partial(run):
    outcome, waves = run(a=step("fail", optional=True), b=step(after="a"), c=step(requires="a"))
    assert (outcome["status"], outcome["output"], waves) == ("partial", {"b": {}}, ["a", "b"])


def test_a_fallback_stands_in_with_the_same_arguments_or_its_own(run):
    outcome, _ = run(
        a=step("fail", {"n": 1}, fallback="echo"), b=step("fail", fallback=step("add", {"b": "$a.n"}))
    )
    assert outcome == {"status": "ok", "output": {"a": {"n": 1}, "b": 1}}
    assert run(a=step("fail", fallback="fail"))[0]["status"] == "failed"


@pytest.mark.parametrize("at_most, status, last", [(2, "ok", ["publish"]), (1, "failed", [])])
def test_a_loop_goes_round_within_its_bound_and_later_steps_wait_for_it(run, at_most, status, last):
    outcome, waves = run(
        "$publish.n",
        draft=step("add", {"a": "$previous.review.n", "b": 1}),
        review=step(args={"n": "$draft"}, loops={"to": "draft", "when": "$review.n < 3", "at_most": at_most}),
        publish=step(args={"n": "$draft"}),
    )
    assert (outcome["status"], waves) == (status, ["draft", "review"] * (at_most + 1) + last)
    assert outcome.get("output") == (3 if last else None)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sets(st.integers(0, 4), max_size=2), st.none() | st.integers(0, 4)),
        min_size=5,
        max_size=5,
    )
)
def test_any_graph_is_refused_or_ends_with_each_step_after_those_it_follows(run, graph):
    steps = {
        f"s{at}": step(
            after=[f"s{other}" for other in before if other < at],
            optional=True,
            loops=[] if to is None or to > at else [{"to": f"s{to}", "when": True, "at_most": 1}],
        )
        for at, (before, to) in enumerate(graph)
    }
    try:
        _, waves = run(**steps)
    except InputError as error:
        assert "does not come before" in str(error) or "wait for each other" in str(error)
    else:
        last = {name: at for at, wave in enumerate(waves) for name in wave.split()}
        assert all(last[other] < last[name] for name in steps for other in steps[name]["after"])


def test_the_faults_of_all_steps_are_told_together(run):
    with pytest.raises(InputError, match=r"step 'a'.*'absent'.*\nstep 'b'.*'gone'"):
        run(a=step("absent"), b=step("gone"))
