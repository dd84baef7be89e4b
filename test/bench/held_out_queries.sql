-- More whole queries, in the form of whole_queries.sql.  They show whether a gain carries over to queries that it was
-- not made for, so do not profile or tune on them.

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
