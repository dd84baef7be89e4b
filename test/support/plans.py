"""Asks for parallel plans, and reads what EXPLAIN says of CSV scans."""

PARALLEL = {
    "parallel_setup_cost": 0,
    "parallel_tuple_cost": 0,
    "min_parallel_table_scan_size": 0,
    "max_parallel_workers_per_gather": 2,
}


def use_parallel_plans(db, work_unit_size=500, **settings):
    """Makes workers free and, by default, work units so small that they share even a short file."""
    settings = {**PARALLEL, "csv_spark_fdw.work_unit_size": work_unit_size, **settings}
    db.run("; ".join(f"SET {name} = {value}" for name, value in settings.items()))


def use_serial_plans(db):
    db.run("SET max_parallel_workers_per_gather = 0")


def plan_nodes(db, sql, analyze=False):
    """Every node of the plan, parents first."""

    def walk(node):
        yield node
        for child in node.get("Plans", []):
            yield from walk(child)

    return list(walk(db.value(f"EXPLAIN (FORMAT JSON, ANALYZE {analyze}) {sql}")[0]["Plan"]))


def scans(db, sql, analyze=False):
    return [node for node in plan_nodes(db, sql, analyze) if node["Node Type"] == "Foreign Scan"]


def operators(db, sql, name, analyze=False):
    return [node for node in plan_nodes(db, sql, analyze) if node.get("Custom Plan Provider") == name]


def groupings(db, sql, analyze=False):
    return operators(db, sql, "Vector Aggregate", analyze)


def joins(db, sql, analyze=False):
    return operators(db, sql, "Vector Hash Join", analyze)


def planned_scan(db, sql):
    (scan,) = scans(db, sql)
    return scan


def executed_scan(db, sql):
    (scan,) = scans(db, sql, analyze=True)
    return scan


def is_parallel(db, sql):
    return any(scan["Parallel Aware"] for scan in scans(db, sql))
