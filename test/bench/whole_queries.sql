-- Whole queries over the tables of order_entry.py.  Each starts at a line "-- query: NAME".  Where Polars cannot
-- run one as it is written, a second form for it follows the line "-- for polars".

-- query: carrier-summary
SELECT carrier, outcome, count(*) AS n, sum(quantity) AS units, sum(amount * (1 - discount)) AS net,
       sum(amount * (1 - discount) * (1 + vat)) AS gross, avg(amount) AS mean
FROM lines WHERE shipped < DATE '2024-12-01' - INTERVAL '30 days'
GROUP BY carrier, outcome ORDER BY carrier, outcome;

-- query: open-orders
SELECT o.order_id, o.ordered, sum(l.amount) AS due
FROM customers c JOIN orders o ON o.customer_id = c.customer_id JOIN lines l ON l.order_id = o.order_id
WHERE c.segment = 'hotel' AND o.state = 'O' AND l.shipped > DATE '2022-06-30'
GROUP BY o.order_id, o.ordered ORDER BY due DESC, o.order_id LIMIT 20;

-- query: domestic-trade
SELECT n.country, sum(l.amount * (1 - l.discount)) AS net
FROM lines l, orders o, customers c, suppliers s, countries n, regions r
WHERE l.order_id = o.order_id AND o.customer_id = c.customer_id AND l.supplier_id = s.supplier_id
  AND s.country_id = c.country_id AND c.country_id = n.country_id AND n.region_id = r.region_id
  AND r.region = 'Europe' AND o.ordered >= DATE '2022-01-01' AND o.ordered < DATE '2022-01-01' + INTERVAL '2 years'
GROUP BY n.country ORDER BY net DESC;

-- query: margin-by-year
SELECT n.country, extract(year FROM o.ordered) AS yr, sum(l.amount - k.unit_cost * l.quantity) AS margin
FROM lines l JOIN products p ON p.product_id = l.product_id
  JOIN stock k ON k.product_id = l.product_id AND k.supplier_id = l.supplier_id
  JOIN suppliers s ON s.supplier_id = l.supplier_id JOIN countries n ON n.country_id = s.country_id
  JOIN orders o ON o.order_id = l.order_id
WHERE p.product LIKE '%oak%' GROUP BY 1, 2 ORDER BY 1, 2;

-- query: late-orders
SELECT priority, count(*) AS n FROM orders o
WHERE ordered BETWEEN DATE '2023-01-01' AND DATE '2023-06-30'
  AND EXISTS (SELECT 1 FROM lines l WHERE l.order_id = o.order_id AND l.arrived > l.promised)
GROUP BY priority ORDER BY priority;

-- query: idle-customers
SELECT substring(phone, 1, 2) AS prefix, count(*) AS n, sum(balance) AS owed FROM customers c
WHERE balance > (SELECT avg(balance) FROM customers WHERE segment <> 'online')
  AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.customer_id)
GROUP BY 1 ORDER BY 1;

-- query: bulk-orders
SELECT c.customer, o.order_id, o.total FROM orders o JOIN customers c ON c.customer_id = o.customer_id
WHERE o.order_id IN (SELECT order_id FROM lines GROUP BY order_id HAVING sum(quantity) > 220)
ORDER BY o.total DESC, o.order_id LIMIT 50;

-- query: cheapest-supplier
SELECT p.product_id, p.product, s.supplier, k.unit_cost
FROM products p JOIN stock k ON k.product_id = p.product_id JOIN suppliers s ON s.supplier_id = k.supplier_id
WHERE p.category = 'lamp' AND p.size < 10
  AND k.unit_cost = (SELECT min(unit_cost) FROM stock other WHERE other.product_id = p.product_id)
ORDER BY k.unit_cost, p.product_id, s.supplier LIMIT 100;

-- query: below-own-average
SELECT count(*) AS n, sum(amount) AS amount FROM lines l
WHERE quantity < (SELECT avg(quantity) FROM lines other WHERE other.product_id = l.product_id);

-- query: overstocked
SELECT k.supplier_id, count(*) AS n FROM stock k
WHERE k.product_id IN (SELECT product_id FROM products WHERE product LIKE 'teal%')
  AND k.on_hand > (SELECT 10 * sum(quantity) FROM lines l
                   WHERE l.product_id = k.product_id AND l.supplier_id = k.supplier_id
                     AND l.shipped >= DATE '2023-01-01')
GROUP BY k.supplier_id ORDER BY n DESC, k.supplier_id LIMIT 20;

-- query: orders-per-customer
SELECT placed, count(*) AS n
FROM (SELECT c.customer_id, count(o.order_id) AS placed
      FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.order_note NOT LIKE '%sent%back%'
      GROUP BY c.customer_id) counted
GROUP BY placed ORDER BY placed;
-- for polars
SELECT placed, count(*) AS n
FROM (SELECT c.customer_id, count(o.order_id) AS placed
      FROM customers c LEFT JOIN (SELECT * FROM orders WHERE order_note NOT LIKE '%sent%back%') o
        ON o.customer_id = c.customer_id
      GROUP BY c.customer_id) counted
GROUP BY placed ORDER BY placed;

-- query: best-supplier
WITH turnover AS (
  SELECT supplier_id, sum(amount) AS sold FROM lines
  WHERE shipped >= DATE '2024-01-01' AND shipped < DATE '2024-07-01' GROUP BY supplier_id)
SELECT s.supplier, t.sold FROM suppliers s JOIN turnover t ON t.supplier_id = s.supplier_id
WHERE t.sold >= (SELECT 0.9 * max(sold) FROM turnover) ORDER BY s.supplier;

-- query: campaign-lines
SELECT count(*) AS n, sum(CASE WHEN l.carrier IN ('air', 'courier') THEN l.amount ELSE 0 END) AS express
FROM lines l JOIN products p ON p.product_id = l.product_id
WHERE (p.brand = 'Make 07' AND p.pack IN ('crate', 'drum') AND l.quantity >= 30)
   OR (p.brand = 'Make 21' AND p.size BETWEEN 5 AND 15 AND l.discount > 0.10);

-- query: sales-by-country
SELECT c.country_id, count(*) AS n, sum(s.price) AS revenue
FROM sales s JOIN customers c ON c.customer_id = s.customer_id GROUP BY c.country_id ORDER BY c.country_id;

-- query: by-city
SELECT city, sum(units) AS units, avg(weight) AS weight FROM sales GROUP BY city ORDER BY city;

-- query: by-shop-and-city
SELECT shop_id, city, sum(price) AS revenue FROM sales GROUP BY shop_id, city
ORDER BY revenue DESC, shop_id, city LIMIT 100;

-- query: distinct-customers
SELECT count(DISTINCT customer_id) AS n FROM sales;

-- query: distinct-by-channel
SELECT channel, count(DISTINCT email) AS n FROM sales GROUP BY channel ORDER BY channel;

-- query: top-customers
SELECT email, sum(price) AS spent FROM sales GROUP BY email ORDER BY spent DESC, email LIMIT 10;

-- query: duplicate-keys
SELECT sale_id, count(*) AS n FROM sales GROUP BY sale_id HAVING count(*) > 1 ORDER BY sale_id;

-- query: group-for-each-row
SELECT count(*) AS n, max(revenue) AS most
FROM (SELECT customer_id, city, item_id, sum(price) AS revenue FROM sales GROUP BY customer_id, city, item_id) g;

-- query: rollup
SELECT channel, shop_id, count(*) AS n, sum(price) AS revenue FROM sales
GROUP BY ROLLUP (channel, shop_id) ORDER BY channel NULLS LAST, shop_id NULLS LAST;
-- for polars
WITH fine AS (SELECT channel, shop_id, count(*) AS n, sum(price) AS revenue FROM sales GROUP BY channel, shop_id)
SELECT * FROM (SELECT * FROM fine
               UNION ALL SELECT channel, NULL::int AS shop_id, sum(n) AS n, sum(revenue) AS revenue FROM fine GROUP BY channel
               UNION ALL SELECT NULL::text AS channel, NULL::int AS shop_id, sum(n) AS n, sum(revenue) AS revenue FROM fine) g
ORDER BY channel NULLS LAST, shop_id NULLS LAST;

-- query: median
SELECT channel, percentile_cont(0.5) WITHIN GROUP (ORDER BY weight) AS middle, stddev(units) AS spread
FROM sales GROUP BY channel ORDER BY channel;
-- for polars
SELECT channel, median(weight) AS middle, stddev(units) AS spread FROM sales GROUP BY channel ORDER BY channel;

-- query: latest-sale
SELECT count(*) AS n, sum(price) AS revenue
FROM (SELECT DISTINCT ON (customer_id) customer_id, price FROM sales
      ORDER BY customer_id, sold DESC, price) latest;
-- for polars
SELECT count(*) AS n, sum(price) AS revenue
FROM (SELECT DISTINCT ON (customer_id) customer_id, sold, price FROM sales
      ORDER BY customer_id, sold DESC, price) latest;

-- query: top-three-of-each
SELECT shop_id, price
FROM (SELECT shop_id, price, row_number() OVER (PARTITION BY shop_id ORDER BY price DESC) AS place FROM sales) ranked
WHERE place <= 3 ORDER BY shop_id, price;

-- query: price-steps
SELECT count(*) AS n, sum(price - before) AS rise
FROM (SELECT price, lag(price) OVER (PARTITION BY customer_id ORDER BY sold, price) AS before FROM sales) steps
WHERE price > before;

-- query: monthly
SELECT date_trunc('month', sold) AS month, count(*) AS n, sum(price * units) AS revenue
FROM sales GROUP BY 1 ORDER BY 1;
-- for polars
SELECT strftime(min(sold), '%Y-%m-01') AS month, count(*) AS n, sum(price * units) AS revenue
FROM (SELECT *, extract(year FROM sold) AS y, extract(month FROM sold) AS m FROM sales) s GROUP BY y, m ORDER BY 1;

-- query: trade-between-regions
SELECT sold_in.region_id AS buyer, made_in.region_id AS seller, count(*) AS n, sum(l.amount) AS amount
FROM lines l JOIN orders o ON o.order_id = l.order_id JOIN customers c ON c.customer_id = o.customer_id
  JOIN countries sold_in ON sold_in.country_id = c.country_id
  JOIN suppliers s ON s.supplier_id = l.supplier_id JOIN countries made_in ON made_in.country_id = s.country_id
WHERE l.carrier = 'sea' AND sold_in.region_id <> made_in.region_id GROUP BY 1, 2 ORDER BY 1, 2;

-- query: most-returns
SELECT c.customer, c.phone, n.country, sum(l.amount) AS refunded
FROM lines l JOIN orders o ON o.order_id = l.order_id JOIN customers c ON c.customer_id = o.customer_id
  JOIN countries n ON n.country_id = c.country_id
WHERE l.outcome = 'R' AND o.ordered >= DATE '2024-01-01'
GROUP BY c.customer, c.phone, n.country ORDER BY refunded DESC, c.customer LIMIT 25;

-- query: never-flown
SELECT category, count(*) AS n FROM products p
WHERE NOT EXISTS (SELECT 1 FROM lines l WHERE l.product_id = p.product_id AND l.carrier = 'air')
GROUP BY category ORDER BY category;

-- query: choice-of-suppliers
SELECT p.brand, p.pack, count(DISTINCT k.supplier_id) AS n FROM stock k JOIN products p ON p.product_id = k.product_id
WHERE p.size > 20 AND k.supplier_id NOT IN (SELECT supplier_id FROM suppliers WHERE rating < 1)
GROUP BY p.brand, p.pack ORDER BY n DESC, p.brand, p.pack LIMIT 40;

-- query: unusually-large-orders
SELECT priority, count(*) AS n FROM orders o
WHERE total > (SELECT 2 * avg(total) FROM orders other WHERE other.customer_id = o.customer_id)
GROUP BY priority ORDER BY priority;

-- query: stock-cover
WITH demand AS (SELECT product_id, sum(quantity) AS wanted FROM lines WHERE shipped >= DATE '2024-10-01' GROUP BY 1),
     supply AS (SELECT product_id, sum(on_hand) AS held FROM stock GROUP BY 1)
SELECT p.category, sum(s.held) AS held, sum(coalesce(d.wanted, 0)) AS wanted
FROM products p JOIN supply s ON s.product_id = p.product_id LEFT JOIN demand d ON d.product_id = p.product_id
GROUP BY p.category ORDER BY p.category;

-- query: punctuality
SELECT o.priority, l.carrier, count(*) FILTER (WHERE l.arrived > l.promised) AS late, count(*) AS n
FROM orders o JOIN lines l ON l.order_id = o.order_id WHERE o.state <> 'X' GROUP BY 1, 2 ORDER BY 1, 2;

-- query: largest-receipts
SELECT receipt, count(*) AS n, sum(units) AS units FROM sales GROUP BY receipt
ORDER BY units DESC, receipt LIMIT 20;

-- query: price-range-by-item
SELECT item_id, max(price) - min(price) AS spread, avg(units) AS units FROM sales
GROUP BY item_id HAVING count(*) > 500 ORDER BY item_id;

-- query: weekly-buyers
SELECT date_trunc('week', sold) AS week, count(DISTINCT customer_id) AS buyers, count(coupon) AS coupons
FROM sales GROUP BY 1 ORDER BY 1;
-- for polars
SELECT monday::date AS week, count(DISTINCT customer_id) AS buyers, count(coupon) AS coupons
FROM (SELECT *, sold::date::int - extract(isodow FROM sold) + 1 AS monday FROM sales) s GROUP BY monday ORDER BY 1;

-- query: correlation
SELECT city, channel, corr(units, weight) AS r, var_samp(price) AS variance FROM sales
GROUP BY city, channel ORDER BY city, channel;

-- query: cohorts
WITH firsts AS (SELECT customer_id, min(sold) AS first_sale, count(*) AS visits FROM sales GROUP BY customer_id)
SELECT extract(year FROM first_sale) AS yr, extract(quarter FROM first_sale) AS part, count(*) AS n,
       avg(visits) AS visits
FROM firsts GROUP BY 1, 2 ORDER BY 1, 2;

-- query: price-bands
SELECT upper(channel) AS channel, floor(weight / 100) AS band, count(*) AS n, avg(price) AS price
FROM sales WHERE coupon IS NULL GROUP BY 1, 2 ORDER BY 1, 2;
