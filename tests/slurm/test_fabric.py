"""The choice of provider and card, and the rules of RDMA hardware, which strict_fabric.c enforces."""

import contextlib
import os
import re
import resource

import pytest
from steps import SCENARIOS, SLOW, TESTS, srun

MIB = 1 << 20
CORES = sorted(os.sched_getaffinity(0))
READ_ONLY = "long_messages_leave_from_read_only_memory"
LAYOUTS = "long_messages_arrive_in_any_layout_and_may_be_truncated"
MANY = "many_long_messages_find_their_own_receives"
LOCKABLE = pytest.mark.skipif(0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 8 * MIB, reason="ulimit -Hl is low")


def imitating(provider):
    return {"LD_LIBRARY_PATH": str(TESTS / "slurm/strict"), "STRICT_PROVIDER": provider}


def transfers(provider, memory_limit, *cases):
    """Standard error, and each rank's numbers of direct sends and of buffers that could not be pinned."""
    limit = ["sh", "-c", f'exec prlimit --memlock={memory_limit} "$@"', "sh"]
    result = srun("pmi2", 2, 1, *limit, TESTS / "slurm/mpi_two_nodes", *cases, **imitating(provider))
    assert result.returncode == 0 and f"{len(cases)} cases passed" in result.stdout, result.stderr
    counts = [tuple(map(int, pair)) for pair in re.findall(r"(\d+) direct sends, (\d+) refusals", result.stdout)]
    assert len(counts) == 2
    return result.stderr, counts


@LOCKABLE
@pytest.mark.parametrize(
    ("provider", "counts"), [("efa", (3, 0)), ("bound", (3, 0)), ("verbs", (0, 3)), ("cxi", (0, 3))]
)
def test_read_only_memory_is_sent_and_regions_close_in_order_despite_a_low_soft_limit(provider, counts):
    assert transfers(provider, f"4096:{8 * MIB}", READ_ONLY) == ("", [counts] * 2)


@pytest.mark.parametrize(
    ("provider", "limit"),
    [
        ("bound", 64 << 10),
        pytest.param("verbs", 2 * MIB, marks=[SLOW, LOCKABLE]),
        pytest.param("efa", f"$((SLURM_PROCID ? {8 * MIB} : 400000))", marks=[SLOW, LOCKABLE], id="unequal"),
    ],
)
def test_little_locked_memory_costs_only_time_and_one_warning(provider, limit):
    errors, counts = transfers(provider, limit, LAYOUTS, READ_ONLY, MANY)
    assert errors.count("\n") == 1 and "ulimit -Hl" in errors
    assert any(refusals for _, refusals in counts)


def test_no_locked_memory_is_named():
    result = srun("pmi2", 2, 1, "prlimit", "--memlock=0", SCENARIOS, "hello", **imitating("efa"))
    assert result.returncode != 0
    assert result.stderr.count("cannot register even the smallest buffers. Check ulimit -Hl") == 1


def with_sysfs(files):
    """The start of a command that sees only these devices."""
    script = ["mount -t tmpfs tmpfs /sys/bus", "mount -t tmpfs tmpfs /sys/class"]
    script += [f"mkdir -p /sys/{os.path.dirname(path)}; echo '{text}' >/sys/{path}" for path, text in files.items()]
    return ["unshare", "--mount", "sh", "-ec", "; ".join([*script, 'exec "$@"']), "sh"]


@pytest.mark.parametrize(
    ("file", "text", "variables", "named"),
    [
        ("class/infiniband/mlx5_1/ports/1/state", "4: ACTIVE", {}, "mlx5_1"),
        ("class/infiniband/mlx5_1/ports/1/state", "4: ACTIVE", {"FI_PROVIDER": "tcp"}, None),
        pytest.param("class/cxi/cxi0/dev", "1:1", {"FI_PROVIDER": "cxi,tcp"}, "cxi0", marks=SLOW),
        pytest.param("class/infiniband/mlx5_1/ports/1/state", "1: DOWN", {}, None, marks=SLOW),
        pytest.param("class/infiniband/rxe0/ports/1/state", "4: ACTIVE", {}, None, marks=SLOW),
    ],
)
def test_a_faster_device_that_goes_unused_is_named_once(file, text, variables, named):
    result = srun("pmi2", 2, 1, *with_sysfs({file: text}), SCENARIOS, "hello", **variables)
    assert (result.returncode, result.stderr.count("\n")) == (0, named is not None)
    assert not named or f"on eth0, although they have the faster device {named}." in result.stderr


def cards_used(ranks_per_node, *wrapper, **variables):
    """By node, in the order of the ranks, who all reach each other."""
    result = srun("pmi2", 2, ranks_per_node, *wrapper, SCENARIOS, "all-pairs", HALOWAVE_MPI_VERBOSE="1", **variables)
    assert result.returncode == 0, result.stderr
    reports = re.findall(
        r"MPI rank \d: node\d reaches other nodes through \S+ on (\w+)", "\n".join(sorted(result.stderr.splitlines()))
    )
    assert len(reports) == 2 * ranks_per_node
    return [reports[:ranks_per_node], reports[ranks_per_node:]]


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
def test_ranks_share_the_cards_next_to_their_cores():
    cards = {f"bus/pci/devices/0000:a{card}:00.0/local_cpulist": CORES[card == 0] for card in range(3)}
    bound = ["sh", "-c", f'exec taskset -c $((SLURM_LOCALID % 2 ? {CORES[1]} : {CORES[0]})) "$@"', "sh"]
    used = cards_used(3, *with_sysfs(cards), *bound, STRICT_CARDS="3", **imitating("cxi"))
    assert used == [["card1", "card0", "card2"]] * 2


@contextlib.contextmanager
def second_card(address, arp_ignore):
    """Each node gets a card eth1 on the cluster's bridge. In the address, N is the node's number."""

    def on_each_node(*commands):
        result = srun("none", 2, 1, "sh", "-ec", "; ".join(["N=$((SLURM_NODEID + 1))", *commands]))
        assert result.returncode == 0, result.stderr

    settings = "/proc/sys/net/ipv4/conf"
    on_each_node(
        "ip link add eth1 link eth0 type macvlan mode bridge",
        f"ip address add {address.replace('N', '${N}')} dev eth1",
        "ip link set eth1 up",
        f"for card in all eth0 eth1; do echo 0 >{settings}/$card/rp_filter; done",
        f"echo {arp_ignore} >{settings}/all/arp_ignore",
    )
    try:
        yield
    finally:
        on_each_node("ip link delete eth1", "ip neighbour flush all", f"echo 0 >{settings}/all/arp_ignore")


@pytest.mark.parametrize(
    ("address", "arp_ignore", "spread"),
    [
        ("10.77.0.10N/24", 1, True),
        pytest.param("10.77.0.10N/24", 0, False, marks=SLOW),
        pytest.param("10.78.0.N/24", 1, False, marks=SLOW),
    ],
)
def test_cards_are_shared_only_if_they_are_known_to_reach_each_other(address, arp_ignore, spread):
    with second_card(address, arp_ignore):
        assert [len(set(cards)) for cards in cards_used(2)] == [1 + spread] * 2


@SLOW
def test_cards_can_be_named():
    with second_card("10.78.0.N/24", 0):
        assert cards_used(2, HALOWAVE_MPI_CARDS="eth1,eth0") == [["eth1", "eth0"]] * 2


def test_a_missing_card_is_named_once():
    result = srun("pmi2", 2, 1, SCENARIOS, "hello", HALOWAVE_MPI_CARDS="eth0,eth9")
    assert result.returncode != 0 and result.stderr.count("HALOWAVE_MPI_CARDS names 'eth9'") == 1
