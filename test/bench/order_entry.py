"""The files of the whole queries: a wholesaler's order entry in eight, and its shops' sales in one."""

from bench.datasets import COUNTRIES, REMARKS, THINGS, Column, Dataset, Datasets, cents, draw, pick

REGIONS = "Americas,Europe,Asia,Africa,Oceania"
COLOURS = "amber,azure,black,coral,cream,green,grey,indigo,ivory,khaki,olive,plum,red,rust,sand,teal,white"
MATERIALS = "oak,pine,steel,brass,glass,linen,wool,clay,cork,slate"
GOODS = "lamp,shelf,stool,frame,basket,bowl,hook,mat,tray,vase,clock,mirror,bench,screen,jar"
SUPPLIERS_OF_A_PRODUCT = 4
LINES_OF_AN_ORDER = 4  # on average


def remark(stream: int) -> str:
    return f"{pick(stream, THINGS)} || ' ' || {pick(stream + 1, REMARKS)}"


def numbered(prefix: str, number: str, digits: int) -> str:
    return f"'{prefix}' || lpad(({number})::text, {digits}, '0')"


def order_date(order: str) -> str:
    return f"date '2019-01-01' + {draw(40, 2190, order)}"


def supplier_of(product: str, choice: str, suppliers: int) -> str:
    return f"1 + (({product}) * 7 + ({choice}) * {suppliers // SUPPLIERS_OF_A_PRODUCT}) % {suppliers}"


def regions() -> list[Column]:
    return [
        Column("region_id", "integer", "i"),
        Column("region", "text", f"('{{{REGIONS}}}'::text[])[i]"),
    ]


def countries() -> list[Column]:
    return [
        Column("country_id", "integer", "i"),
        Column("country", "char(2)", f"('{{{COUNTRIES}}}'::text[])[i]"),
        Column("region_id", "integer", "('{1,2,2,2,3,1,3,3,1,5,2,2,2,2,2,1,3,4,4,3}'::int[])[i]"),
    ]


def suppliers() -> list[Column]:
    return [
        Column("supplier_id", "integer", "i"),
        Column("supplier", "varchar(30)", numbered("Workshop ", "i", 6)),
        Column("country_id", "integer", f"1 + {draw(10, 20)}"),
        Column("rating", "numeric(3,1)", f"{draw(11, 51)} * 0.1"),
        Column("supplier_note", "text", remark(12)),
    ]


def products() -> list[Column]:
    words = [pick(20, COLOURS), pick(21, MATERIALS), pick(22, GOODS)]
    return [
        Column("product_id", "integer", "i"),
        Column("product", "varchar(60)", " || ' ' || ".join(words)),
        Column("brand", "char(10)", numbered("Make ", draw(23, 30), 2)),
        Column("category", "varchar(20)", words[2]),
        Column("pack", "char(10)", pick(24, THINGS)),
        Column("size", "integer", f"1 + {draw(25, 40)}"),
        Column("list_price", "numeric(12,2)", f"5 + {cents(26, 50_000)}"),
    ]


def stock(supplier_count: int) -> list[Column]:
    product = f"1 + (i - 1) / {SUPPLIERS_OF_A_PRODUCT}"
    choice = f"i % {SUPPLIERS_OF_A_PRODUCT}"
    return [
        Column("product_id", "integer", product),
        Column("supplier_id", "integer", supplier_of(product, choice, supplier_count)),
        Column("on_hand", "integer", draw(30, 1000)),
        Column("unit_cost", "numeric(12,2)", f"1 + {cents(31, 30_000)}"),
        Column("stock_note", "text", remark(32)),
    ]


def customers() -> list[Column]:
    return [
        Column("customer_id", "integer", "i"),
        Column("customer", "varchar(30)", numbered("Account ", "i", 8)),
        Column("country_id", "integer", f"1 + {draw(50, 20)}"),
        Column("segment", "char(10)", pick(51, "retail,hotel,office,school,online")),
        Column("phone", "char(15)", f"(10 + {draw(50, 20)}) || {numbered('-', draw(52, 10**9), 10)}"),
        Column("balance", "numeric(12,2)", f"{cents(53, 1_200_000)} - 2000"),
        Column("joined", "date", f"date '2015-01-01' + {draw(54, 3000)}"),
        Column("customer_note", "text", remark(55)),
    ]


def orders(customer_count: int) -> list[Column]:
    return [
        Column("order_id", "bigint", "i"),
        Column("customer_id", "integer", f"1 + {draw(41, customer_count)}"),
        Column("ordered", "date", order_date("i")),
        Column("state", "char(1)", pick(42, "C,C,C,O,X")),
        Column("priority", "char(10)", pick(43, "rush,high,normal,normal,low")),
        Column("total", "numeric(12,2)", cents(44, 5_000_000)),
        Column("agent", "varchar(20)", numbered("Desk ", draw(45, 500), 4)),
        Column("order_note", "text", remark(46)),
    ]


def order_lines(order_count: int, product_count: int, supplier_count: int) -> list[Column]:
    order = f"least(1 + (i + {draw(60, 6)}) / {LINES_OF_AN_ORDER}, {order_count})"
    product = f"1 + {draw(61, product_count)}"
    supplier = supplier_of(product, draw(62, SUPPLIERS_OF_A_PRODUCT), supplier_count)
    shipped = f"{order_date(order)} + {draw(63, 60)}"
    return [
        Column("line_id", "bigint", "i"),
        Column("order_id", "bigint", order),
        Column("product_id", "integer", product),
        Column("supplier_id", "integer", supplier),
        Column("quantity", "integer", f"1 + {draw(64, 40)}"),
        Column("amount", "numeric(12,2)", cents(65, 2_000_000)),
        Column("discount", "numeric(4,2)", cents(66, 16)),
        Column("vat", "numeric(4,2)", pick(67, "0.00,0.07,0.19")),
        Column("outcome", "char(1)", pick(68, "K,K,K,R,L")),
        Column("shipped", "date", shipped),
        Column("promised", "date", f"{order_date(order)} + 20 + {draw(69, 50)}"),
        Column("arrived", "date", f"{shipped} + 1 + {draw(70, 20)}"),
        Column("carrier", "char(10)", pick(71, "post,courier,freight,sea,air,pickup")),
        Column("line_note", "text", pick(72, REMARKS)),
    ]


def sales(rows: int, customer_count: int) -> list[Column]:
    """Keys with from 5 values to one for each row; one sale in a thousand is entered twice."""
    return [
        Column("sale_id", "bigint", f"(i - ({draw(80, 1000)} = 0)::int)::bigint * 48271 % 2147483647"),
        Column("receipt", "text", f"'R' || to_hex({draw(81, max(1, rows // 2))} + 268435456)"),
        Column("customer_id", "integer", f"1 + {draw(82, customer_count)}"),
        Column("email", "text", f"'user' || {draw(82, customer_count)} || '@example.com'"),
        Column("shop_id", "integer", f"1 + {draw(83, 100)}"),
        Column("city", "text", numbered("Town ", draw(84, 100), 3)),
        Column("channel", "text", pick(85, "web,app,shop,phone,partner")),
        Column("item_id", "integer", f"1 + {draw(86, 100)} * {draw(87, 300)}"),
        Column("sold", "timestamp", f"timestamp '2021-01-01' + {draw(88, 126_000_000)} * interval '1s'"),
        Column("units", "integer", f"1 + {draw(89, 12)}"),
        Column("price", "numeric(12,2)", cents(90, 100_000)),
        Column("weight", "double precision", f"{draw(91, 1_000_000)} / 1000::float8"),
        Column("coupon", "text", f"CASE {draw(92, 5)} WHEN 0 THEN 'SAVE' || {draw(93, 50)} END"),
    ]


def tables(data: Datasets) -> dict[str, Dataset]:
    supplier_count = max(SUPPLIERS_OF_A_PRODUCT, data.scaled(2_500))
    product_count, customer_count = data.scaled(50_000), data.scaled(200_000)
    order_count, sale_count = data.scaled(400_000), data.scaled(2_000_000)
    contents = {
        "regions": (regions(), 5),
        "countries": (countries(), 20),
        "suppliers": (suppliers(), supplier_count),
        "products": (products(), product_count),
        "stock": (stock(supplier_count), product_count * SUPPLIERS_OF_A_PRODUCT),
        "customers": (customers(), customer_count),
        "orders": (orders(customer_count), order_count),
        "lines": (order_lines(order_count, product_count, supplier_count), order_count * LINES_OF_AN_ORDER),
        "sales": (sales(sale_count, customer_count), sale_count),
    }
    return {name: data.generated(f"{name}.csv", columns, rows) for name, (columns, rows) in contents.items()}
