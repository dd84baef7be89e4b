"""Random whole statements over the tables of support/statement_tables.py.

To add a kind of statement, write a function under @shape.  It must have one right answer, to the digit:
order by a unique column last, and show no value that has an equal which prints differently.  It may
use $1, an integer from 0 to 6.  If it ends in an ORDER BY of all its rows, return it as Ordered.
"""

from support.random_queries import condition

SHAPES = {}

FEW_KEYS = ["g", "n", "small", "big", "ratio", "amount", "price", "day", "tz", "flag", "s", "icu", "u"]
FEW_KEYS += ["n % 3", "date_trunc('month', ts)", "extract(year FROM day)"]
MANY_KEYS = ["account", "tag", "id", "id / 3"]
SORT_KEYS = [*FEW_KEYS, "account", "tag", "d", "f", "folded", "length(s)", "abs(account - $1)"]

AGGREGATES = ["count(*)", "count(tag)", "sum(n)", "sum(big)", "avg(account)", "sum(price * (1 - price))"]
AGGREGATES += ["sum(amount)", "sum(d)", "avg(price)", "sum(ratio)", "max(ratio)", "min(amount)", "min(tag)"]
AGGREGATES += ["max(icu)", "max(day)", "bool_or(flag)", "sum(n) FILTER (WHERE g > $1)", "var_samp(n)"]
AGGREGATES += ["stddev_pop(price)", "sum(CASE WHEN flag THEN price ELSE $1 END)"]
SORTING_AGGREGATES = [f"count(DISTINCT {name})" for name in ("account", "tag", "ratio", "d", "folded")]
SORTING_AGGREGATES += ["sum(DISTINCT price)", "percentile_cont(0.5) WITHIN GROUP (ORDER BY account)"]
SORTING_AGGREGATES += ["percentile_disc(0.9) WITHIN GROUP (ORDER BY amount)"]
SORTING_AGGREGATES += ["count(DISTINCT padded) FILTER (WHERE flag)", "var_pop(DISTINCT account)"]
SORTING_AGGREGATES += ["array_agg(DISTINCT g) FILTER (WHERE flag)", "md5(string_agg(DISTINCT tag, ' '))"]
SORTING_AGGREGATES += ["count(DISTINCT (account, d))", "count(DISTINCT (f, folded)) FILTER (WHERE n > 0)"]
SORTING_AGGREGATES += ["percentile_cont(ARRAY[0, 0.37, 1]) WITHIN GROUP (ORDER BY id DESC)"]
SORTING_AGGREGATES += [f"percentile_disc(0.4) WITHIN GROUP (ORDER BY {name})" for name in ("ratio", "tz")]

# Of floats, only those whose sums are exact in any order.
STATISTICS = [f"{name}({x})" for name in ("variance", "stddev") for x in ("small", "big", "d", "amount")]
STATISTICS += ["avg(ratio)", "regr_count(f, n)", "regr_avgx(f, ratio)", "regr_avgy(account, small)"]

JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
JOIN_KEYS = [("account", "a_account"), ("tag", "a_tag"), ("id", "a_account"), ("id / 3", "a_id")]
SECOND_JOIN_KEYS = ["true", "true", "ratio = a_ratio", "amount = a_amount", "s = a_region", "g < a_id % 7"]
ODD_JOIN_KEYS = [("f", "a_ratio"), ("r", "a_ratio"), ("d", "a_amount"), ("small", "a_account")]
ODD_JOIN_KEYS += [("padded", "a_padded"), ("folded", "a_folded"), ("s", "a_folded"), ("v", "a_region")]
ODD_JOIN_KEYS += [("day", "a_day"), ("ts::date", "a_day")]
CORRELATIONS = ["account = p_account", "tag = p_tag", "id < p_n", "g = p_id", "id % 100 = p_id + $1"]
CORRELATED_KEYS = ["abs(id - p_n)", "tag = p_tag", "account = p_account", "(id + p_id) % 1000"]


class Ordered(str):
    """A statement whose rows must come in the same order too."""


def shape(generate):
    SHAPES[generate.__name__] = generate
    return generate


def some(random, items, least, most):
    return random.sample(items, random.randint(least, most))


def some_filter(random):
    """A condition on facts."""
    others = ["true", "true", "g <> $1", "g >= (SELECT min(p_id) FROM picks)"]
    return random.choice([*others, *(f"({condition(random, 1)})" for _ in range(3))])


def aggregates(random):
    return ", ".join(some(random, AGGREGATES, 1, 3))


def directed(random, keys):
    directions = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
    return ", ".join(key + random.choice(directions) for key in keys)


def total_order(random):
    return directed(random, [*some(random, SORT_KEYS, 1, 3), "id"])


def limit(random):
    return f"LIMIT {random.choice(['1', '10', '500', '$1 + 1'])}{random.choice(['', '', ' OFFSET 5'])}"


def join_condition(random):
    return f"{' = '.join(random.choice(JOIN_KEYS))} AND {random.choice(SECOND_JOIN_KEYS)}"


@shape
def top_rows(random):
    rows = f"SELECT id, tag, d FROM facts WHERE {some_filter(random)}"
    return Ordered(f"{rows} ORDER BY {total_order(random)} {limit(random)}")


@shape
def lateral_top_rows(random):
    keys = [*some(random, FEW_KEYS[:6], 0, 1), random.choice(CORRELATED_KEYS), "id"]
    if random.random() < 0.7:
        keys.insert(0, "g")
    where = random.choice(["true", "true", "true", some_filter(random), random.choice(CORRELATIONS)])
    inner = f"SELECT id FROM facts WHERE {where} ORDER BY {directed(random, keys)} {limit(random)}"
    return f"SELECT p_id, l.* FROM picks {random.choice(JOINS[:2])} LATERAL ({inner}) l ON true"


@shape
def lateral_groups(random):
    key = random.choice([*FEW_KEYS, *CORRELATED_KEYS[1:]])
    where = random.choice([*CORRELATIONS, "true"])
    inner = f"SELECT {key}, sum(n + p_id), {aggregates(random)} FROM facts WHERE {where} GROUP BY 1"
    return f"SELECT p_id, l.* FROM picks LEFT JOIN LATERAL ({inner}) l ON true"


@shape
def same_groups_for_each_row(random):
    key = random.choice([*FEW_KEYS, "account"])
    rows = f"SELECT {key}, {aggregates(random)} FROM facts WHERE {some_filter(random)}"
    return f"SELECT p_id, l.* FROM picks, LATERAL ({rows} GROUP BY 1 HAVING min(id) % 3 < p_id) l"


@shape
def correlated_subquery(random):
    rows = f"FROM facts WHERE {random.choice(CORRELATIONS)} AND {some_filter(random)}"
    subqueries = [
        f"(SELECT {random.choice(AGGREGATES)} {rows})",
        f"(SELECT tag {rows} ORDER BY {total_order(random)} LIMIT 1)",
        f"EXISTS (SELECT {rows})",
        f"p_account {random.choice(['IN', 'NOT IN', '<> ALL', '< ALL', '> ANY'])} (SELECT account {rows})",
    ]
    return f"SELECT p_id, {random.choice(subqueries)} FROM picks"


@shape
def subquery_of_own_key(random):
    key = random.choice(["a_region", "a_ratio", "a_amount", "a_tag"])
    aggregate = random.choice(["avg", "min", "max"])
    own = f"SELECT {aggregate}(a_account) FROM accounts WHERE {key} = o.{key}"
    operator = random.choice(["<=", ">="])
    return f"SELECT a_id FROM accounts o WHERE a_id % 7 = $1 AND a_account {operator} ({own})"


def looked_up_rows(random):
    """The facts of one row of accounts."""
    keys = [" = ".join(random.choice(JOIN_KEYS)), random.choice(SECOND_JOIN_KEYS)]
    return f"FROM facts WHERE {' AND '.join(some(random, [*keys, some_filter(random)], 3, 3))}"


@shape
def subquery_for_each_row(random):
    sorting = [*SORTING_AGGREGATES[:3], "array_agg(DISTINCT g)"]
    aggregate = random.choice([*AGGREGATES, *sorting, "a_id + 2 * avg(price)"])
    having = random.choice(["", "", "", "HAVING count(*) > 1"])
    subquery = f"(SELECT {aggregate} {looked_up_rows(random)} {having})"
    places = [
        f"SELECT a_id, {subquery} FROM accounts WHERE a_id % 7 = $1",
        f"SELECT a_id FROM accounts WHERE a_id % 7 = $1 AND {subquery}::text > '2'",
        f"SELECT a_region, max({subquery}::text) FROM accounts WHERE a_id % 7 = $1 GROUP BY 1",
        f"SELECT a_id FROM accounts JOIN picks ON p_id = a_id % 17 AND {subquery}::text > p_id::text",
        f"SELECT a_id, l.* FROM accounts LEFT JOIN LATERAL {subquery} l ON true WHERE a_id % 7 = $1",
    ]
    return random.choice(places)


@shape
def bounded_subquery(random):
    """The table is compared with itself."""
    key = random.choice(["tag = o.tag", "id / 4 = o.id / 4", "id = o.account"])
    columns = some(random, ["id", "day", "d", "f", "folded", "padded", "tz", "ratio"], 0, 2)
    bounds = "".join(f" AND {name} {random.choice(['<', '>=', '<>'])} o.{name}" for name in columns)
    rows = f"FROM facts WHERE {key}{bounds}"
    compared = random.choice(["n", "d", "ratio", "folded", "padded", "day"])
    subqueries = [
        f"(SELECT {random.choice(AGGREGATES)} {rows})",
        f"(SELECT s {rows} ORDER BY {total_order(random)} LIMIT 1)",
        f"{compared} {random.choice(['< ALL', '>= ALL', '> ANY', '<= ANY'])} (SELECT {compared} {rows})",
    ]
    return f"SELECT id, {random.choice(subqueries)} FROM facts o WHERE id % 900 = $1"


@shape
def subquery_among_joins(random):
    """At any depth of a tree of outer joins, which the planner may reorder."""

    def test(name):
        matches = f"FROM accounts WHERE a_account = {name}.a_id"
        return random.choice([
            f"coalesce((SELECT max(a_id) {matches}), 7) % 3 > 0",
            f"(SELECT count(*) {matches}) = 0",
            f"(EXISTS (SELECT {matches}) OR {name}.a_ratio IS NULL)",
            f"{name}.a_account NOT IN (SELECT a_id * 2 FROM accounts)",
            f"{name}.a_id > ALL (SELECT a_id + $1 {matches})",
            f"{name}.a_id < (SELECT sum(a_id + random() * 0) {matches})",
            "true",
        ])

    def tree(names):
        if len(names) == 1:
            return f"(SELECT * FROM accounts {names[0]} WHERE {test(names[0])}) {names[0]}"
        cut = random.randrange(1, len(names))
        left, right = names[:cut], names[cut:]
        on = f"{random.choice(left)}.a_account = {random.choice(right)}.a_id AND {test(random.choice(names))}"
        join = random.choice([*JOINS[:3], "LEFT JOIN"])
        return f"({tree(left)} {join} {tree(right)} ON {on})"

    outputs = f"x.a_id, y.a_id, z.a_id, {test(random.choice('xyz'))}"
    return f"SELECT {outputs} FROM {tree('xyz')} WHERE {test(random.choice('xyz'))} IS NOT FALSE"


@shape
def subquery_as_a_guard(random):
    """What follows it would fail for the rows that it drops."""
    guard = "o.a_id NOT IN (SELECT a_id FROM accounts WHERE a_id % 7 = $1)"
    risk = "70 / (o.a_id % 7 - $1)"
    return random.choice([
        f"SELECT a_id FROM accounts o WHERE {guard} AND {risk} > 0",
        f"SELECT a_id, (SELECT count(*) FROM accounts WHERE a_id = {risk}) FROM accounts o WHERE {guard}",
        f"SELECT a_id, id FROM accounts o JOIN facts ON id = {risk} WHERE {guard}",
    ])


@shape
def with_query_from_further_down(random):
    """An extreme of an ordinary table is planned twice, in case an index has it."""
    tests = ["p_account NOT IN (SELECT a_id FROM w)", "p_id < (SELECT count(*) FROM w WHERE a_id = p_id) + 2"]
    inner = f"SELECT {random.choice(['min', 'max'])}(p_id) FROM picks WHERE {random.choice(tests)}"
    return f"WITH w AS MATERIALIZED (SELECT * FROM accounts WHERE a_id % 7 = $1) SELECT ({inner})"


@shape
def with_query_for_each_row(random):
    fewer = f"WITH facts AS MATERIALIZED (SELECT * FROM facts WHERE id % 3 > 0 AND {some_filter(random)})"
    subquery = f"SELECT {random.choice(AGGREGATES)} {looked_up_rows(random)}"
    return f"{fewer} SELECT a_id, ({subquery}) FROM accounts WHERE a_id % 7 = $1"


@shape
def with_query_named_twice(random):
    rows = f"WITH w AS (SELECT *, n + $1 AS more FROM facts WHERE {some_filter(random)})"
    other = random.choice(["more > (SELECT avg(more) FROM w)", "id IN (SELECT account FROM w WHERE flag)"])
    return f"{rows} SELECT g, {aggregates(random)} FROM w WHERE {other} GROUP BY g"


@shape
def value_of_one_row(random):
    value = random.choice(["a_region", "a_amount", "a_id + n", "a_tag || tag"])
    subquery = f"(SELECT {value} FROM accounts WHERE a_id = {random.choice(['account', 'id / 9', 'g + $1'])})"
    return f"SELECT {subquery}, count(*) FROM facts WHERE id % 7 = $1 AND {some_filter(random)} GROUP BY 1"


@shape
def rows_for_each_row(random):
    rows = looked_up_rows(random)
    subqueries = [
        f"(SELECT tag {rows} ORDER BY {total_order(random)} LIMIT 1)",
        f"ARRAY(SELECT id {rows} ORDER BY 1)",
        f"EXISTS (SELECT {rows} AND id > a_id * 50)",
        f"(SELECT max(b.a_tag) FROM (SELECT id {rows}) f JOIN accounts b ON b.a_id = id % 500)",
    ]
    return f"SELECT a_id, {random.choice(subqueries)} FROM accounts WHERE a_id % 7 = $1"


@shape
def joined_rows(random):
    facts = f"(SELECT * FROM facts WHERE id % 7 = $1 AND {some_filter(random)}) f"
    return f"SELECT id, a_id, amount FROM {facts} {random.choice(JOINS)} accounts ON {join_condition(random)}"


@shape
def joined_groups(random):
    tables = f"facts {random.choice(JOINS)} accounts ON {join_condition(random)}"
    if random.random() < 0.4:
        tables += f" {random.choice(JOINS)} picks ON p_id = {random.choice(['g', 'a_id % 5'])}"
    keys = ", ".join(some(random, ["a_region", "a_ratio", "a_amount", "g", "flag"], 1, 2))
    return f"SELECT {keys}, {aggregates(random)} FROM {tables} WHERE {some_filter(random)} GROUP BY {keys}"


@shape
def join_on_odd_keys(random):
    forms = ["{0} = {1}", "{0} = {1}", "{0} BETWEEN {1} AND {1}"]
    pairs = some(random, ODD_JOIN_KEYS, 1, 2)
    keys = " AND ".join(random.choice(forms).format(*pair) for pair in pairs)
    facts = "(SELECT * FROM facts WHERE id % 70 = $1) f"
    accounts = f"(SELECT * FROM accounts WHERE a_id % 7 = $1 {random.choice(['', 'OFFSET 0'])}) a"
    if random.random() < 0.3:
        partner = f"EXISTS (SELECT FROM {accounts} WHERE {keys})"
        return f"SELECT id FROM {facts} WHERE {random.choice(['', 'NOT'])} {partner}"
    join = random.choice(JOINS if " = " in keys else JOINS[:3])
    return f"SELECT id, d, a_id, a_padded, a_folded FROM {facts} {join} {accounts} ON {keys}"


@shape
def large_join(random):
    """Neither side fits the least work_mem."""
    keys = [("tag", "tag"), ("account", "id"), ("id", "account"), ("id / 2", "id::numeric")]
    ours, theirs = random.choice(keys)
    rows = f"FROM facts WHERE {some_filter(random)}"
    other = random.choice([
        f"SELECT {theirs}, n, s {rows}",
        f"SELECT {theirs}, sum(n), min(s) {rows} GROUP BY 1",
        f"SELECT DISTINCT ON (1) {theirs}, n, s {rows} ORDER BY 1, day, id",
        f"SELECT {theirs}, n, s {rows} AND flag UNION ALL SELECT {theirs}, g, tag {rows} AND NOT flag",
    ])
    other = f"({other}) o (o_key, o_n, o_s)"
    on = f"{ours} = o_key AND {random.choice(['true', 'true', 'n <= o_n', 's <> o_s'])}"
    if random.random() < 0.3:
        partner = f"{random.choice(['', 'NOT'])} EXISTS (SELECT FROM {other} WHERE {on})"
        return f"SELECT g, {aggregates(random)} FROM facts WHERE {partner} GROUP BY g"
    tables = f"facts {random.choice(JOINS)} {other} ON {on}"
    if random.random() < 0.5:
        tables += f" {random.choice(JOINS)} accounts ON a_id = {random.choice(['id', 'o_n'])}"
    return f"SELECT o_s, sum(o_n), {aggregates(random)} FROM {tables} GROUP BY o_s"


@shape
def join_without_keys(random):
    on = random.choice(["account BETWEEN a_id AND a_account", "ratio > a_ratio", "tag < a_tag OR n > a_id"])
    tables = f"facts {random.choice(JOINS[:3])} (SELECT * FROM accounts WHERE a_id % 70 = $1) a ON {on}"
    return f"SELECT a_id, {aggregates(random)} FROM {tables} GROUP BY a_id"


@shape
def rescanned_join(random):
    changing = random.choice(["g = p_id", "a_id % 3 < p_id", "n + a_id > p_account", "id % 5 <> p_id"])
    tables = f"facts {random.choice(JOINS[:3])} accounts ON {join_condition(random)} AND {changing}"
    return f"SELECT p_id, l.* FROM picks, LATERAL (SELECT count(a_id), {aggregates(random)} FROM {tables}) l"


@shape
def self_join(random):
    key = random.choice(["account", "tag"])
    totals = f"SELECT {key} AS key, avg(n) AS mean FROM facts WHERE {some_filter(random)} GROUP BY 1"
    return f"""WITH totals AS {random.choice(['', 'MATERIALIZED'])} ({totals})
        SELECT {aggregates(random)}
        FROM facts {random.choice(JOINS[:2])} totals ON {key} = key AND n < mean"""


@shape
def semi_join(random):
    ours, theirs = random.choice([*JOIN_KEYS, ("ratio", "a_ratio"), ("amount", "a_amount")])
    negation = random.choice(["", "NOT"])
    few = f"a_id % 50 = $1 {random.choice(['', f'AND {theirs} IS NOT NULL'])}"
    tests = [
        f"{ours} {negation} IN (SELECT {theirs} FROM accounts WHERE {few})",
        f"{negation} EXISTS (SELECT FROM accounts WHERE {join_condition(random)})",
        f"{ours} {random.choice(['<', '>='])} ANY (SELECT {theirs} FROM accounts WHERE {few})",
    ]
    if random.random() < 0.3:
        matches = f"SELECT FROM facts WHERE {ours} = {theirs}"
        return f"SELECT a_id FROM accounts WHERE {negation} EXISTS ({matches})"
    return f"SELECT {aggregates(random)} FROM facts WHERE {random.choice(tests)}"


@shape
def groups(random):
    keys = some(random, FEW_KEYS, 0, 2) + some(random, MANY_KEYS, 0, 1) or ["g"]
    having = random.choice(["true", "count(*) > 1", "sum(n) > $1", "max(ratio) = 'NaN'"])
    grouped = f"""SELECT {', '.join(keys)}, {aggregates(random)} FROM facts
        WHERE {some_filter(random)} GROUP BY {', '.join(keys)} HAVING {having}"""
    if random.random() < 0.5:
        return grouped
    order = directed(random, [random.choice(AGGREGATES), *keys])
    return Ordered(f"{grouped} ORDER BY {order} {limit(random)}")


@shape
def sorting_aggregates(random):
    keys = some(random, [*FEW_KEYS, "account"], 0, 1)
    targets = ", ".join(keys + some(random, SORTING_AGGREGATES, 1, 2) + some(random, AGGREGATES, 0, 1))
    return f"SELECT {targets} FROM facts WHERE {some_filter(random)} GROUP BY {', '.join(keys) or '()'}"


@shape
def statistics(random):
    keys = some(random, [*FEW_KEYS, "account"], 0, 1)
    targets = ", ".join(keys + some(random, STATISTICS, 1, 3))
    return f"SELECT {targets} FROM facts WHERE {some_filter(random)} GROUP BY {', '.join(keys) or '()'}"


@shape
def grouping_sets(random):
    first, second = random.sample([*FEW_KEYS, "account"], 2)
    keys = f"{first}, {second}"
    sets = random.choice([f"ROLLUP ({keys})", f"CUBE ({keys})", f"GROUPING SETS (({first}), ({second}), ())"])
    last = random.choice([*AGGREGATES, *SORTING_AGGREGATES])
    targets = f"{keys}, grouping({keys}), {aggregates(random)}, {last}"
    return f"SELECT {targets} FROM facts WHERE {some_filter(random)} GROUP BY {sets}"


@shape
def windows(random):
    function = random.choice(["row_number()", "rank()", "lag(tag)", "sum(price)", "count(ratio)"])
    window = f"PARTITION BY {random.choice([*FEW_KEYS, 'account'])} ORDER BY {total_order(random)}"
    numbered = f"""SELECT id, {function} OVER w AS value, row_number() OVER w AS place
        FROM facts WHERE {some_filter(random)} WINDOW w AS ({window})"""
    return f"SELECT id, value FROM ({numbered}) s WHERE place {random.choice(['= 1', '<= 3', '<= $1 + 1'])}"


@shape
def window_results(random):
    """The windows may share a sort, or not."""
    keys = some(random, [*SORT_KEYS, "padded"], 1, 2)
    functions = ["rank()", "dense_rank()", "sum(price)", "max(tag)", "count(ratio) FILTER (WHERE flag)"]
    windows = [
        f"PARTITION BY {', '.join(keys)}",
        f"PARTITION BY {keys[0]} ORDER BY {directed(random, keys[-1:])}",
        f"PARTITION BY {keys[-1]} ORDER BY {total_order(random)} ROWS 3 PRECEDING",
        f"ORDER BY {directed(random, ['account', *keys])}",
    ]
    calls = ", ".join(f"{random.choice(functions)} OVER ({window})" for window in some(random, windows, 1, 2))
    return f"SELECT id, {calls} FROM facts WHERE g < 3 AND {some_filter(random)}"


@shape
def window_frames(random):
    functions = ["lag(tag, 2)", "lead(price, 1, 0)", "ntile(5)", "last_value(d)", "avg(price)", "min(f)"]
    start = random.choice(["UNBOUNDED PRECEDING", "9 PRECEDING", "2 PRECEDING"])
    end = random.choice(["1 PRECEDING", "CURRENT ROW", "3 FOLLOWING"])
    calls = ", ".join(f"{function} OVER w" for function in some(random, functions, 1, 3))
    window = f"PARTITION BY {random.choice(SORT_KEYS)} ORDER BY {total_order(random)}"
    return f"""SELECT id, {calls} FROM facts WHERE g < 3 AND {some_filter(random)}
        WINDOW w AS ({window} ROWS BETWEEN {start} AND {end})"""


@shape
def sorted_rows(random):
    tables = random.choice(["facts", "facts", "facts LEFT JOIN accounts ON a_id = account"])
    order = f"{directed(random, some(random, ['account', 'tag', 'd', 'f', 'big', 'tz'], 1, 1))}, "
    rows = f"SELECT id, d, s FROM {tables} WHERE g IN ($1, 3, 5)"
    return Ordered(f"{rows} ORDER BY {order}{total_order(random)}")


@shape
def sorted_groups(random):
    keys = ", ".join(some(random, FEW_KEYS, 0, 1) + some(random, MANY_KEYS, 1, 1))
    others = ["mode() WITHIN GROUP (ORDER BY s)", "length(string_agg(tag, ','))", "array_agg(n ORDER BY id)"]
    targets = f"{keys}, {random.choice(others)}, {aggregates(random)}"
    return f"SELECT {targets} FROM facts WHERE {some_filter(random)} GROUP BY {keys}"


@shape
def first_rows(random):
    keys = ", ".join(some(random, [*FEW_KEYS[:10], "account", "d", "f", "folded", "padded"], 1, 2))
    order = directed(random, some(random, ["account", "tag", "d", "f", "r", "big", "tz", "id % 999"], 1, 2))
    rows = f"FROM facts WHERE {some_filter(random)}"
    if random.random() < 0.3:
        return f"SELECT DISTINCT ON ({keys}) id, d {rows} ORDER BY {keys}, {order}, id"
    function, ties = random.choice([("row_number", ", id"), ("rank", "")])
    numbered = f"SELECT id, s, {function}() OVER (PARTITION BY {keys} ORDER BY {order}{ties}) AS place {rows}"
    return f"SELECT * FROM ({numbered}) s WHERE place {random.choice(['= 1', '= 2', '< 4', '<= 9'])}"


@shape
def distinct_rows(random):
    keys = ", ".join(some(random, [*FEW_KEYS, "account"], 1, 2))
    rows = f"FROM facts WHERE {some_filter(random)}"
    if random.random() < 0.5:
        return f"SELECT DISTINCT {keys} {rows}"
    return Ordered(f"SELECT DISTINCT ON ({keys}) id, tag {rows} ORDER BY {keys}, {total_order(random)}")


@shape
def set_operation(random):
    key = random.choice([*FEW_KEYS, "account"])
    operator = random.choice(["UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT ALL"])
    sides = (f"SELECT {key} AS key FROM facts WHERE {some_filter(random)}" for _ in range(2))
    return f"SELECT key, count(*) FROM ({f' {operator} '.join(sides)}) s GROUP BY key"
