-- More whole queries, in the form of whole_queries.sql.  They show whether a gain carries over to queries that it was
-- not made for, so do not profile or tune on them.

-- query: category-by-region
SELECT r.region, p.category, count(*) AS n, sum(l.amount * (1 + l.vat)) AS gross
FROM lines l JOIN products p ON p.product_id = l.product_id JOIN orders o ON o.order_id = l.order_id
  JOIN customers c ON c.customer_id = o.customer_id JOIN countries n ON n.country_id = c.country_id
  JOIN regions r ON r.region_id = n.region_id
WHERE o.state = 'C' AND p.list_price > 250 GROUP BY r.region, p.category ORDER BY r.region, p.category;

-- query: losses-by-supplier
SELECT s.supplier, s.rating, count(*) AS n, sum(CASE WHEN l.outcome = 'L' THEN 1 ELSE 0 END) AS lost
FROM suppliers s JOIN lines l ON l.supplier_id = s.supplier_id
WHERE l.shipped BETWEEN DATE '2021-01-01' AND DATE '2023-12-31'
GROUP BY s.supplier, s.rating HAVING count(*) >= 10 ORDER BY lost DESC, s.supplier LIMIT 30;

-- query: busiest-desks
SELECT o.agent, count(DISTINCT o.customer_id) AS accounts, sum(o.total) AS booked
FROM orders o JOIN customers c ON c.customer_id = o.customer_id
WHERE c.segment IN ('office', 'school') AND o.ordered > c.joined
GROUP BY o.agent ORDER BY booked DESC, o.agent LIMIT 15;

-- query: sold-at-a-loss
SELECT p.brand, count(*) AS n, sum(k.unit_cost * l.quantity - l.amount) AS loss
FROM lines l, stock k, products p
WHERE k.product_id = l.product_id AND k.supplier_id = l.supplier_id AND p.product_id = k.product_id
  AND l.amount < k.unit_cost * l.quantity AND l.outcome = 'K'
GROUP BY p.brand ORDER BY loss DESC, p.brand;

-- query: coupon-takers
SELECT c.segment, count(*) AS n, count(u.customer_id) AS with_coupon, sum(u.saved_on) AS saved_on
FROM customers c
  LEFT JOIN (SELECT customer_id, sum(price) AS saved_on FROM sales WHERE coupon IS NOT NULL GROUP BY customer_id) u
    ON u.customer_id = c.customer_id
GROUP BY c.segment ORDER BY c.segment;

-- query: rush-by-sea
SELECT o.order_id, c.customer, l.line_id, l.amount
FROM orders o JOIN lines l ON l.order_id = o.order_id JOIN customers c ON c.customer_id = o.customer_id
WHERE o.priority = 'rush' AND l.carrier = 'sea' AND c.balance < 0 ORDER BY l.amount DESC, l.line_id LIMIT 50;

-- query: lapsed-accounts
SELECT country_id, count(*) AS n, avg(balance) AS balance FROM customers c
WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.customer_id AND o.ordered < DATE '2022-01-01')
  AND NOT EXISTS (SELECT 1 FROM sales s WHERE s.customer_id = c.customer_id AND s.sold >= DATE '2024-06-01')
GROUP BY country_id ORDER BY country_id;

-- query: green-goods-carriers
SELECT carrier, count(*) AS n, sum(quantity) AS units FROM lines
WHERE product_id IN (SELECT product_id FROM products WHERE product LIKE '%green%' OR product LIKE '%olive%')
  AND order_id NOT IN (SELECT order_id FROM orders WHERE state = 'X')
GROUP BY carrier ORDER BY carrier;

-- query: largest-line-of-order
SELECT outcome, count(*) AS n, avg(discount) AS discount FROM lines l
WHERE l.shipped >= DATE '2023-01-01'
  AND l.amount = (SELECT max(amount) FROM lines other WHERE other.order_id = l.order_id)
GROUP BY outcome ORDER BY outcome;

-- query: over-their-credit
SELECT c.customer_id, c.customer, c.balance FROM customers c
WHERE c.segment = 'retail'
  AND 10 * c.balance < (SELECT sum(o.total) FROM orders o WHERE o.customer_id = c.customer_id AND o.state = 'O')
ORDER BY c.balance, c.customer_id LIMIT 40;

-- query: above-average-towns
WITH takings AS (SELECT city, channel, sum(price * units) AS taken FROM sales GROUP BY city, channel),
     usual AS (SELECT channel, avg(taken) AS mean FROM takings GROUP BY channel)
SELECT t.channel, t.city, t.taken FROM takings t JOIN usual u ON u.channel = t.channel
WHERE t.taken > 1.01 * u.mean ORDER BY t.channel, t.city;

-- query: stock-held-by-country
SELECT n.country, count(*) AS n, sum(k.on_hand * k.unit_cost) AS worth
FROM stock k JOIN suppliers s ON s.supplier_id = k.supplier_id JOIN countries n ON n.country_id = s.country_id
WHERE k.on_hand > (SELECT avg(quantity) * 20 FROM lines) GROUP BY n.country ORDER BY worth DESC, n.country;

-- query: shop-profile
SELECT shop_id, count(*) AS n, min(sold) AS opened, max(price) AS dearest, avg(price) AS price, stddev(weight) AS spread
FROM sales WHERE channel <> 'partner' GROUP BY shop_id ORDER BY shop_id;

-- query: visits-histogram
SELECT visits, count(*) AS n FROM (SELECT email, count(*) AS visits FROM sales GROUP BY email) counted
GROUP BY visits ORDER BY visits;

-- query: assortment
SELECT city, count(DISTINCT item_id) AS items, count(DISTINCT shop_id) AS shops, sum(units) AS units
FROM sales GROUP BY city ORDER BY city;

-- query: repeat-purchases
SELECT customer_id, item_id, count(*) AS n, sum(price) AS spent FROM sales
GROUP BY customer_id, item_id HAVING count(*) > 1 ORDER BY spent DESC, customer_id, item_id LIMIT 100;

-- query: receipts-in-several-towns
SELECT count(*) AS n, avg(positions) AS positions
FROM (SELECT receipt, count(*) AS positions FROM sales GROUP BY receipt HAVING min(city) <> max(city)) mixed;

-- query: hours-of-trade
SELECT extract(year FROM sold) AS yr, extract(hour FROM sold) AS hr, count(*) AS n,
       sum(CASE WHEN channel IN ('web', 'app') THEN price ELSE 0 END) AS online
FROM sales GROUP BY 1, 2 ORDER BY 1, 2;

-- query: heavy-parcels
SELECT shop_id, percentile_cont(0.9) WITHIN GROUP (ORDER BY weight) AS heavy, count(*) AS n
FROM sales WHERE units > 2 GROUP BY shop_id ORDER BY shop_id;
-- for polars
SELECT shop_id, quantile_cont(weight, 0.9) AS heavy, count(*) AS n
FROM sales WHERE units > 2 GROUP BY shop_id ORDER BY shop_id;

-- query: first-shipment
SELECT carrier, count(*) AS n, sum(amount) AS amount
FROM (SELECT carrier, amount, row_number() OVER (PARTITION BY product_id ORDER BY shipped, line_id) AS place
      FROM lines) ranked
WHERE place = 1 GROUP BY carrier ORDER BY carrier;
