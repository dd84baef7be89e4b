"""The kinds of file that people publish give their table, with no option and no columns."""

import csv

import psycopg
import pytest

from support.cases import FIRST_OFFER
from support.database import report


def kind(header, rows, above="", under="", below="", sep=","):
    """A file's text, and the names and rows that it must give."""
    names = header and [name.strip("# ") for name in next(csv.reader([header], delimiter=sep))]
    values = [tuple(field or None for field in row) for row in csv.reader(rows.splitlines(), delimiter=sep)]
    return above + (header and header + "\n") + under + rows + below, names, values


def many(count):
    return "".join(f"2024-01-13,part {i},{i % 7}.25\n" for i in range(count))


STOCK = "bolt,3,1.50\nnut,4,2.25\n"
READINGS = "2024-01-13 10:00,12.5,3.2\n2024-01-13 10:10,12.4,3.1\n"
LEDGER = "2024-01-13,Tea,-2.00,98.00\n2024-01-14,Bun,-3.00,95.00\n"
SERIES = "2024-01-13,1.5\n2024-01-14,1.6\n"
BY_YEAR = "region,2022,2023\nNorth,1.5,20\nSouth,3.5,40\nEast,5.5,70\n"
SCORES = "Ada,10\nBo,20\nCy,45\n"

HEADERS = {
    "names-above-text": kind("name,email,team", "Ada,ada@x.org,core\nBo,bo@x.org,web\n"),
    "german-names": kind("Vorname;Ort", "Anna;Köln\nBernd;Bonn\n", sep=";"),
    "identifiers": kind("given_nm,sur_nm", "Ada,Lovelace\nAlan,Turing\n"),
    "short-names-above-long-codes": kind("c0,c1", "3f2b8c1e5a47,4d099b630c7e\n9a10de771c2b,4e8f8a556b3f\n"),
    "names-with-digits-above-codes": kind(
        "n,AREA21CD,WARD21CD", "".join(f"{i},E070000{i},E100000{i}\n" for i in range(10, 30))
    ),
    "long-name-above-short-codes": kind(
        "council-code,web-slug",
        "".join(f"{'WAYQ'[i % 4]}{c}X,{c.lower()}-on-sea\n" for i, c in enumerate("KBZDMFGTJCLE")),
    ),
    "none-above-a-stray-word": kind("", "2024-01-13,06:40,long\n2024-01-13,07:10,1\n2024-01-14,07:20,4\n"),
    "years": kind("Region,2019,2020,2021", "North,1850,1990,2050\nSouth,1700,1800,1950\n"),
    "uneven-years": kind(
        "Rate,1590,1610,1700,1755,1760,1800,1900,1950,1990,2009", "Peru,,,,,,,,,,9\nChad,,,,,,,,,,3\n"
    ),
    "year-above-a-sorted-column": kind("Cases,2002", "".join(f"A{c}a,{ord(c) * 7}\n" for c in "bcdfghklmnp")),
    "series-that-starts-with-text": kind(",run 7", "lineage,XBE\nresidual,1.26\ncoverage,4.73\n"),
    "months": kind("store,2024-01,2024-02", "A,1,2\nB,4,5\n"),
    "column-numbers-above-words": kind(",1,2,3", "A,blank,blank,blank\nB,drug,drug,blank\n"),
    "uneven-scale-beside-a-corner": kind(
        ",.4,.42,.45,.5,.6,.7,.8,1,1.5,2", "0.1,3,1,4,1,5,.9,2,.6,5,3\n0.2,.5,.8,.1,7,.9,3,.2,3,.8,4\n"
    ),
    "wavelengths": kind("sample,400,410,420", "s1,0.1,0.2,0.3\ns2,0.2,0.1,0.4\n"),
    "unnamed-series": kind(",0", "0,1.5\n1,2.5\n2,3.5\n"),
    "unnamed-index-before-a-tab": kind("\thosts", "viewer\t1\nflood\t2\n", sep="\t"),
    "no-rows": kind("id,name,amount", ""),
    "last-remark": kind("# time,volts", "0.0,1.5\n0.1,1.6\n", above="# made by sim, v2\n"),
    "remark-above-an-odd-row": kind("# type,format", "direct,usb\n" + "File,Log 1\nFile,Log 2\n" * 6),
    "remark-above-units": kind("#day,speed", "1,5.0\n2,6.0\n", above="## buoy\n", under="#dy,m/s\n"),
    "none-above-addresses": kind("", "Ada,ada@x.org\nBo,bo@x.org\nCy,cy@x.org\n"),
    "none-above-sorted-codes": kind("", "AL,Alabama\nAR,Arkansas\nCA,Cal\nCO,Col\nDE,Del\nFL,Florida\n"),
    "none-above-a-null": kind("", "Ada,NULL\nBo,4\nCy,5\n"),
    "small-names-above-capitals": kind("favorite,underdog", "Ohio State,Mercer\nFlorida,Yale\nDuke,Rice\n"),
    "unnamed-series-by-day": kind("day,0", SERIES),
    "unnamed-series-and-index": kind(",0", SERIES),
    "none-above-codes-that-start-alike": kind("", "SARAH-ab,Oslo\nSARAH-pv,Rome\nSARAH-fw,Lima\n"),
    "none-below-titles": kind("", READINGS, above="Logger 7,,\nSerial:,A12,\n------,,\n"),
    "none-below-labels": kind("", "1990 Q1,5\n1990 Q2,6\n", above="Title,GDP\nID,IHYQ\nBase,2019\nNotes,\n"),
    "none-below-remarks": kind("", READINGS, above="# Station 12\n#\n"),
}

LINES_AROUND = {
    "phrase": kind("name,email", "Ada,a@x.org\nBo,b@x.org\n", above="Staff list\n"),
    "padded-phrases": kind("Surname,Office", "Hopper,Boston\nTuring,London\n", above="Staff,\n,\n"),
    "sentence": kind("item,qty,price", STOCK, above="Sales, north, March\n"),
    "slashes": kind("id,v", "1,2\n3,4\n", above="// generated\n// by tool, v2\n"),
    "stars": kind("depth,temp", "1,2.5\n2,2.4\n", above="* Cast 7\n* north, calm\n*END*\n"),
    "powershell": kind("Name,Id", "cmd,12\nsh,13\n", above="#TYPE System.Diagnostics.Process\n"),
    "balances": kind("Date,Text,Amount,Balance", LEDGER, above='Account:,000-111\nLedger,"1,310.15"\n\n'),
    "groups-of-years": kind("region,units,value", "North,1,2.5\nSouth,5,6.5\n", above=",2024,2024\n"),
    "units-above-the-header": kind(
        "Lat,Lon,Roll,Yaw,Bus1,Bus2",
        "40.2,11.7,1.5,2.5,27.9,27.8\n" * 3, above="deg,deg,deg,deg,volts,volts\n",
    ),
    "empty-table-with-some-of-the-names": kind(
        "Line,Date,Light,Marker",
        "1,2024-01-13,5,0\n2,2024-01-14,6,0\n", above="Line,Date,Marker\n\nEpochs\n\n",
    ),
    "summary": kind(
        "Date,Text,Amount,Balance", LEDGER, above="Summary,,Amount\nStart,,100\nDebits,,-5\nEnd,,95\n\n"
    ),
    "facts-above-the-header": kind(
        "Time,CH1,CH2", "0.1,5,6\n0.2,7,3\n", above="Model,M4\nFormat,Y,\nUnits,V,V\nScale,1,2\nOffset,0,0\n"
    ),
    "stars-around-the-header": kind(
        "item,qty,price", STOCK, above="******,******,******\n", under="******,******,******\n"
    ),
    "balances-in-columns-of-their-own": kind(
        "id,day,start,end", "1,2024-01-13,,\n2,2024-01-14,,\n", under=",,10.00,\n", below=",,,12.50\n"
    ),
    "logger": kind(
        "TIMESTAMP,BattV,AirT", READINGS * 6, above="TOA5,Site,1234\n", under="TS,Volts,Deg C\n,Min,Avg\n"
    ),
    "units": kind("time,temp", "0,20.5\n1,20.6\n", under="s,°C\n"),
    "labels-under-header": kind("day,a,b", READINGS, under="Unit:,V,C\nFactor:,1,1\n"),
    "label-above-two-columns": kind("Date,Rate", SERIES, above="Station,Oslo\n"),
    "labels-above-two-columns": kind("x,Rate", SERIES, above="Sample,Blank\nRun,3\nBy,Ada\nEnd\n"),
    "wide-labels-above-two-columns": kind(
        "Angle,Counts",
        "5.0,17\n5.1,19\n" * 9, above="Sample,Blank\nSlit,Fixed,1\nAxis,Gonio\nRun,3\n[Points]\n",
    ),
    "labels-above-names": kind("Time,Volts", SERIES, above="Sample,Blank\nRun,3\nBy,Ada\n", under="s,V\n"),
    "titles-and-decimal-commas": kind(
        "Tag;Text;Soll", "13.01.2024;Tee;-2,50\n" * 9, above="Konto;Giro\nStand;9,10\nAlle, neu\n", sep=";"
    ),
    "facts-of-a-series": kind(
        "day,a,b", READINGS, under="Unit,000,000\nKind,Trend,Trend\nObs,55,55\nSeries,A84L,A85R\n"
    ),
    "questions": kind("Date,Progress,Q1", READINGS * 3, under="Start Date,Progress,How warm is it?\n"),
    "index-name": kind(",amount,amount", STOCK, under=",sum,mean\nname,,\n"),
    "types": kind("id,name,price", "1,bolt,2.5\n2,nut,1.5\n", under="int,string,float\n"),
    "second-header": kind("Region,Sales,Costs", "North,1,2\nSouth,5,6\n", under=",Q1,Q2\n"),
    "headings-of-a-group": kind("day,air,rail,note", "1,2,3,\n4,5,6,\n", under=",Out,Back,Why\n"),
    "requoted-header": kind("item,qty,price", STOCK, under='"item","qty","price"\n'),
    "remark-under-header": kind("item,qty,price", STOCK, under="# checked by Ada\n"),
    "dashes-and-count": kind("name,city", "Ada,Rome\n", under="----,----\n", below="\n(1 row affected)\n"),
    "count-in-one-column": kind("name", "bolt\nnut\n", below="(2 rows)\n"),
    "total": kind("item,qty,price", STOCK, below="Total,7,3.75\n"),
    "german-total": kind("Konto;Betrag", "Miete;1.200,50\nGas;80,25\n", below="Summe;1.280,75\n", sep=";"),
    "bare-sum": kind("item,qty,price", STOCK, below=",,3.75\n"),
    "total-and-average": kind("name,score", SCORES, below="Total,75\nAverage,25\n"),
    "statistics": kind("run,ms", "1,10\n2,20\n3,30\n", below="Min,10\nMax,30\nMean,20\n"),
    "net-tax-gross": kind("item,qty,price", STOCK, below="Subtotal,,3.75\nTax,,0.75\nTotal,,4.50\n"),
    "closing-balance": kind("Date,Text,Amount,Balance", LEDGER, below="Closing balance,,,95.00\n"),
    "balance-in-the-text": kind("Date,Text,Amount,Balance", LEDGER, below=",Closing balance,,95.00\n"),
    "bare-balance": kind("Date,Text,Amount,Balance", LEDGER, below=",,,95.00\n"),
    "sums-above-other-figures": kind(
        "score,n,share", "800,119,1\n790,358,2\n780,77,4\n", below=",554,\n,65,\n,0.09,\n"
    ),
    "total-of-an-area": kind("borough,cases", "North,4000\nEast,2500\nWest,3500\n", below="Citywide,10012\n"),
    "two-totals": kind(
        "name,state,n", "a,on,10\nb,on,20\nc,on,45\n", below="Total: Ads,--,75\nTotal: All,--,75\n"
    ),
    "figures-below-the-total": kind(
        "Date,Text,Amount,Balance", LEDGER, below=",,,\n,TOTAL,-5.00,\n,Budget,50.00,\n,Left,45.00,\n"
    ),
    "closing-remarks": kind("item,qty,price", STOCK, below=",,\n* in boxes,,\nPrepared by Ada,,\n"),
    "remark-without-a-key": kind("day,a,b", READINGS, below=",Comment: rates are daily,\n"),
    "legal-text": kind("item,qty,price", STOCK, below='\n"These figures are for your use, and no advice."\n'),
    "legend": kind("item,qty,price", STOCK, below=",,\nKey,,\nqty,in boxes,\nprice,in euros,\n"),
    "ruled-sum": kind("item,qty,price", STOCK, below=",,------\n,,3.75\n,,======\n"),
    "label-and-value-below": kind("time,level", "0.1,5\n0.2,7\n", below="\nAlignment,On\n"),
    "padded-count": kind("item,qty,price", STOCK, below="Number of records,2,\n"),
    "page": kind("item,qty,price", STOCK, below="Page 1 of 1,,\n"),
    "names-of-sensors-below": kind("a,b,c,d", "1,0.5,40,30\n2,1.5,42,31\n", below=",,CPU,Board\n"),
    "narrow-note": kind("item,qty,price", STOCK, below='\n"",Figures are rounded.\n'),
    "trailer": kind("id|name|amount", "1|a|3.5\n2|b|4.5\n", below="TRAILER|2\n", sep="|"),
    "total-of-a-long-file": kind("day,what,amount", many(9000), below="Total,,29245\n"),
    "bare-sum-of-a-long-file": kind("day,what,amount", many(9000), below=",,29245\n"),
}

LOOK_ALIKES = {
    "customer-total": kind("customer,amount", "Shell,100\nBP,250\nTotal,80\n"),
    "largest-customer-total": kind("customer,country,amount", "Shell,NL,100\nBP,UK,250\nTotal,FR,400\n"),
    "customer-total-in-a-long-file": kind("day,what,amount", many(9000) + "2024-01-13,Total,900\n"),
    "film": kind("film,year,gross", "Alien,1979,100\nHeat,1995,180\nTotal Recall,1990,261\n"),
    "flags-that-add-up-by-chance": kind("role,r,w,x,d", "ada,1,1,1,1\nbo,1,0,0,0\ncy,1,0,0,0\ndi,1,1,1,1\n"),
    "max": kind("name,score", SCORES + "Max,45\n"),
    "all-other": kind("age,count", "1,5\n2,6\n3,9\nAll other,7\n"),
    "long-name-alone": kind("name,phone", "Ada,123\nBo,456\nThe Very Long Company Name Ltd,\n"),
    "code-alone": kind("sku,qty", "100,1\n101,2\nA102,\n"),
    "tag-alone": kind("tag,uses", "foo,5\nbar,6\n#baz,\n"),
    "first-row-of-nulls": kind("id,qty,price", "NULL,NULL,NULL\n2,3,4.5\n3,4,5.5\n"),
    "first-row-undecided": kind("name,start,budget", "Apollo,TBD,TBD\nGemini,2024-01-13,100\n"),
    "first-row-infinite": kind("low,high", "-inf,inf\n1.5,2.5\n3.5,4.5\n"),
    "pending": kind("Date,Text,Sum,Balance", "Pending,Jam,-1.00,\nPending,Egg,-4.00,\n" + LEDGER * 2),
    "last-row-without-a-date": kind("Date,Text,Amount,Balance", LEDGER + ",Jam,-1.00,94.00\n"),
    "balance-transfer": kind("Date,Text,Amount,Balance", LEDGER + "2024-01-15,Balance transfer,5,100\n"),
    "song-with-a-number": kind("title,plays", "Creep,5\n#1 Crush,6\nLoser,9\n"),
    "page-by-name": kind("name,age,room", "Ada,31,4\nBo,45,7\nPage,52,\n"),
    "row-in-two-lines": kind("day,qty,granted,price,tax", "2024-01-13,4,,,\n,,2022-03-21,1.50,0.25\n"),
    "figures-like-years": kind("name,pay,bonus", "Ada,900,40\nBo,2000,2005\nCy,700,30\nDi,800,9\n"),
    "figure-like-a-year-below-a-gap": (
        "name,score\n" + SCORES + "\nDi,2023\n" + SCORES,
        ["name", "score"],
        [tuple(row.split(",")) for row in (SCORES + "Di,2023\n" + SCORES).split()],
    ),
    "words-before-a-column-turns-to-numbers": kind(
        "name,city,room", "Ada,Rome,attic\nBo,Oslo,hall\nCy,Lima,yard\nDi,Bern,1\nEd,Riga,2\nFay,Kyiv,3\n"
    ),
    "codes-before-numbers": kind("code,n", "AB,1\nCD,2\nEF,3\nGH,4\n100,5\n101,6\n"),
    "opening-balance": kind("Date,Text,Amount,Balance", ",Opening balance,,100.00\n" + LEDGER),
}

CLEAR = HEADERS | LINES_AROUND | LOOK_ALIKES


def assert_table(db, names, rows):
    assert db.rows() == rows
    found = db.rows("SELECT header FROM csv_spark_schema(%s)", [str(db.folder / "t.csv")])
    assert [(header or "").strip("# ") for (header,) in found] == (names or [""] * len(rows[0]))


@pytest.mark.parametrize("text, names, rows", CLEAR.values(), ids=CLEAR)
def test_needs_no_option(db, text, names, rows):
    db.table("", db.write("t.csv", text))
    assert_table(db, names, rows)


@pytest.mark.parametrize(
    "text, names, rows",
    [
        ('"mpg" "cyl"\n"Mazda RX4" 21 6\n"Valiant" 18 6\n', ",mpg,cyl", "Mazda RX4,21,6 / Valiant,18,6"),
        ('"name";"age"\n"a";"Ada";31\n"b";"Bo";45\n', ",name,age", "a,Ada,31 / b,Bo,45"),
        ("#Version: 1.0\n#Fields: date status\n2024-01-13 200\n", "date,status", "2024-01-13,200"),
        (" id | name \n----+------\n  1 | bolt\n  2 | nut\n(2 rows)\n\n", "id,name", "1,bolt / 2,nut"),
        ("| id | name |\n|---:|------|\n| 1  | bolt |\n", ",id,name", ",1,bolt"),
        ("\nID NAME N\n-- ---- -\n 1 a    3\n 2 b    4\n\n2 rows selected.\n", "ID,NAME,N", "1,a,3 / 2,b,4"),
        ('zip,name\n="00417",Ada\n="01002",Bo\n', "zip,name", "00417,Ada / 01002,Bo"),
        ('id, name, city\n1,"Ada", Rome\n2, Bo, Oslo\n', "id,name,city", "1,Ada,Rome / 2,Bo,Oslo"),
        ("```\nname,team\nAda,core\n```\n", "name,team", "Ada,core"),
        ("1\x01bolt\n2\x01nut\n", ",", "1,bolt / 2,nut"),
        ("1\ta\\tb\t\\N\n2\tc\\\\d\t4\n", ",,", "1,a\tb, / 2,c\\d,4"),
    ],
    ids=["r", "r-text", "iis", "psql", "markdown", "sqlplus", "excel", "padded", "chat", "hive", "copy"],
)
def test_what_programs_write(db, text, names, rows):
    db.table("", db.write("t.csv", text))
    values = [tuple(field or None for field in row.split(",")) for row in rows.split(" / ")]
    assert_table(db, names.split(","), values)


UNCLEAR = {
    "text-with-a-word-of-names": ("Mexico City,Mexico\nLima,Peru\nQuito,Ecuador\n", "header"),
    "text-with-a-job": ("Ada,Manager\nBo,Clerk\nCy,Driver\n", "header"),
    "numbers-in-order": ("1,2,3,4,5\n9,2,7,1,3\n4,4,8,0,2\n", "header"),
    "column-numbers-or-a-row": ("A,1,2,3\nA,blank,blank,blank\nB,drug,drug,blank\n", "header"),
    "numbered-header-of-another-width": (
        "#,Day,Temp\n1,2024-01-13,17,5\n2,2024-01-14,12,9\n", "does not fit"
    ),
    "near-sums-under-any-name": (
        "age,a,b,c\nyoung,400,300,900\nmiddle,250,700,80\nold,350,500,20\nLisbon,1002,1503,1001\n",
        "line 5",
    ),
    "words-in-the-first-row": ("sample,lead,zinc\nblank,ND,<LOD\ns1,1.5,2.5\ns2,1.7,2.9\n", "line 2"),
    "total-with-a-key": ("id,customer,amount\n1,Shell,100\n2,BP,250\n3,Total,350\n", "line 4"),
    "nearly-a-total": ("company,sales\nShell,100\nBP,250\nEni,50\nTotal Wine,401\n", "line 5"),
    "subtotals": ("a,b,n\nA,x,1\nA,y,2\nA Total,,3\nB,x,4\nB Total,,4\nTotal,,7\n", "subtotals"),
    "remark-or-row": ("# 1,old,2.5\n2,new,3.5\n3,newer,4.5\n", "comment"),
    "row-out-of-use": ("host,port\nweb,80\n#old,81\nmail,25\n", "line 3"),
    "row-out-of-use-in-a-long-file": ("a,b,c\n" + many(9000) + "#" + many(2), "line 9002"),
    "labels-or-a-header": (
        "Title,GDP\nID,IHYQ\nBase,2019\nRelease,March\n1990 Q1,5\n1990 Q2,6\n", "skipRows '3'"
    ),
    "totals-of-groups": ("a,b,n\nA,x,1\nA,y,2\nSubtotal,,3\nB,x,4\nB,z,5\nSubtotal,,9\n", "subtotals"),
    "totals-in-a-long-file": ("a,b,c\n" + (many(3000) + "Total,,9744\n") * 2, "line 3002"),
    "named-totals-in-a-long-file": (
        "area,age,n\n" + ("North,young,5\n" * 600 + "Total North,,3000\n") * 2 + "Grand Total,,6000\n",
        "line 602",
    ),
    "long-table-below": ("a,b,c\n" + many(50) + "\nday,what,amount\n" + many(9000), "skipRows '52'"),
    "row-out-of-use-in-the-middle": ("a,b,c\n" + many(3000) + "#" + many(3000), "line 3002"),
    "sparse-rows-or-a-header": (
        "AB,Cluster,\nCD,Household,\n" + "EF,Net,Is it old\nGH,Bed,Is it new\n" * 4, "header"
    ),
    "broken-header-below-a-title": ('Sweep\nHz,"A"(re),"B"(im)\n75,1,9\n110,5,6\n', "skipRows '2'"),
    "header-with-another-separator": ("Run\nlap,left,right\n1;20;5\n2;31;4\n3;17;9\n", "skipRows '2'"),
    "header-wider-than-all-rows": ("item,qty,price,note\n" + STOCK, "minFields '3'"),
    "short-table-above": ("Sample,Lot,Run\nA,7,3\nitem,qty,price\n" + STOCK * 3, "skipRows '2'"),
    "table-below": ("name,qty\nbolt,3\nnut,4\n\ncity,people\nRome,100\n", "line 1, and another at line 5"),
    "table-above": ("Page,Views\n/,12\n/a,3\n\nDay,Views\n1/13/24,7\n1/14/24,8\n", "another at line 5"),
    "table-below-a-long-one": ("a,b,c\n" + many(9000) + "\nx,y\n1,2\n3,4\n5,6\n", "another at line 9003"),
    "narrow-table-below": (
        "lat,lon,height,zone\n52.5,13.4,38,GMT\n\nday,temp\n" + SERIES, "another at line 4"
    ),
    "years-above": ("Table 1\n" + BY_YEAR + "\nTable 2\na,b,c\n" + many(8), "line 2, and another at line 8"),
    "years-below": (BY_YEAR + "\n,2010,2015\nAda,1.5,2.5\nBo,3.5,1.5\n", "another at line 6"),
    "months-below-without-a-gap": (
        BY_YEAR + "team,2025-01,2025-02\ncore,1,2\nweb,4,3\n", "another at line 5"
    ),
    "one-year-above": ("city,2023\n" + SCORES + "\na,b,c\n" + many(8), "another at line 6"),
    "padded-table-without-a-gap": (
        "a,b,c\n" + many(8) + "who,points,\n" + SCORES.replace("\n", ",\n"), "another at line 10"
    ),
    "text-above-a-series": (
        "name,email,team\nAda,ada@x.org,core\nBo,bo@x.org,web\ndate,item,price\n" + many(8),
        "another at line 4",
    ),
    "titled-twins": ("Sales,\nitem,qty\nbolt,3\n,\nReturns,\nitem,qty\nnut,1\n", "another at line 6"),
}


@pytest.mark.parametrize("text, words", UNCLEAR.values(), ids=UNCLEAR)
def test_doubt_is_an_error_whose_hint_settles_it(db, text, words):
    file = db.write("t.csv", text)
    with pytest.raises(psycopg.errors.BadCopyFileFormat) as raised:
        db.table("", file)
    assert words in report(raised.value.diag)
    offer = FIRST_OFFER.search(raised.value.diag.message_hint)
    db.table("", file, **{offer["option"]: db.value(f"SELECT {offer['value']}")})
    assert db.rows()


@pytest.mark.parametrize("gap", ["", "\n"])
def test_table_in_the_middle_of_a_long_file(db, gap):
    file = db.write("t.csv", "a,b,c\n" + many(3000) + gap + "due,part,cost\n" + many(3000))
    with pytest.raises(psycopg.errors.BadCopyFileFormat) as raised:
        db.table("", file)
    assert f"another at line {3002 + len(gap)}" in report(raised.value.diag)


@pytest.mark.parametrize(
    "text, header",
    [("X-Men,Jim Lee\nSpider-Man,Erik Larsen\n", "false"), ("Make,Hue\nFord,Red\nAudi,Blue\n", "true")],
)
def test_hint_offers_the_likelier_answer_on_the_header(db, text, header):
    with pytest.raises(psycopg.errors.BadCopyFileFormat) as raised:
        db.table("", db.write("t.csv", text))
    assert FIRST_OFFER.search(raised.value.diag.message_hint)["value"] == f"'{header}'"


def test_line_without_one_whole_field_above_a_single_column(db):
    file = db.write("t.csv", '"Notes"x\n' + '"rest"\n' * 3)
    with pytest.raises(psycopg.errors.BadCopyFileFormat, match="header"):
        db.table("", file, header="true")


@pytest.mark.parametrize("below", [0, 150, 9000])
def test_unnamed_column_whose_first_value_is_far_down(db, below):
    text = "day,what,amount,,,\n" + many(9000).replace("\n", ",,,\n") + "2024-01-14,nut,1,,paid,\n"
    db.table("", db.write("t.csv", text + many(below).replace("\n", ",,,\n")))
    assert db.rows("SELECT * FROM t WHERE what = 'nut'") == [("2024-01-14", "nut", "1", None, "paid")]


def test_rows_under_some_of_the_names_are_no_titles(db):
    db.table("a text, b text, c text", db.write("t.csv", "a,b\nx,y\na,b,c\nx,y,z\n"), header="true")
    assert 'missing column "c"' in db.error().message_primary


def test_name_that_starts_with_a_hash_in_a_long_file(db):
    songs = "".join(f"Song {i},{i % 300}\n" for i in range(3000))
    db.table("", db.write("t.csv", f"title,seconds\n{songs}#Beautiful,200\n{songs}"))
    assert db.value("SELECT count(*) FROM t") == 6001


def test_tables_nested_in_rows(db):
    order = "2024-01-13,BTC,BUY,0.0,0.04,62.5,2.5\n,Time,Price,Filled,Total,,\n,10:00,62.5,0.04,2.5,,\n"
    with pytest.raises(psycopg.errors.BadCopyFileFormat, match="several tables"):
        db.table("", db.write("t.csv", "Date,Pair,Type,Limit,Amount,Price,Total\n" + order * 2))


@pytest.mark.parametrize("remark", ["# restarted", "# restarted,,", "# new battery, by Ada"])
def test_remarks_among_rows_of_values(db, remark):
    file = db.write("t.csv", f"day,a,b\n{READINGS}{remark}\n{READINGS}")
    db.run(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}')")
    assert db.notices == [f'left out the lines that start with # of file "{file}"']
    assert db.rows("SELECT a FROM t") == [("12.5",), ("12.4",)] * 2
    db.write("t.csv", "day,a,b\n#N/A,1,2\n")
    assert len(db.rows()) == 1


def test_titles_without_a_header_cost_a_later_file_no_row(db):
    db.table("", db.write("t.csv", "Logger 7,,\nStarted at 10:00,,\n" + READINGS))
    for text, count in [(READINGS, 2), ("Logger 8,,\nNA,1.5,2.5\n" + READINGS, 3), ("Logger 9,,\n", 0)]:
        db.write("t.csv", text)
        assert len(db.rows()) == count


@pytest.mark.parametrize("first_name", ["site", "site name"])
def test_aligned_columns_are_found_above_few_rows(db, first_name):
    head = f"Station report\n\n{first_name}    temp    rain\n"
    row = f"{first_name.replace('site', 'Rome')}    3.5     0.2\n"
    db.table("", db.write("t.csv", head + row * 20))
    for count in (1, 0):
        db.write("t.csv", head + row * count)
        assert db.rows("SELECT temp, rain FROM t") == [("3.5", "0.2")] * count


def test_rows_may_end_in_spare_separators_above_a_footer(db):
    db.table("", db.write("t.csv", 'item,qty\nbolt,3,\nnut,4,\n\n"These figures are for your use."\n'))
    assert db.rows() == [("bolt", "3"), ("nut", "4")]


@pytest.mark.parametrize("text", ["day,n\nJan 3 2024,1\nJan 4 2024,2\nJa", "ok,n\ntrue,1\nfalse,2\ntru"])
def test_row_that_is_cut_in_its_first_field_is_no_footer(db, text):
    db.table("", db.write("t.csv", text))
    assert "line 4" in db.error().message_primary


def test_one_notice_names_the_lines_that_are_left_out(db):
    file = db.write("t.csv", "Stock\n\nitem,qty,price\n,pcs,EUR\n" + STOCK + "Total,7,3.75\nSource: Ada\n")
    db.run(f"CREATE FOREIGN TABLE t () SERVER csv OPTIONS (path '{file}')")
    lines = "lines 1 to 2 (above the table), line 4 (under the header), lines 7 to 8 (a footer)"
    assert db.notices == [f'left out {lines} of file "{file}"']


def test_stored_options_cost_a_later_file_no_row(db):
    db.table("", db.write("t.csv", "Shop,north,\nitem,qty,price\n,pcs,EUR\n" + STOCK + "Total,7,3.75\n"))
    db.write("t.csv", "item,qty,price\nTotal,1,2\nnut,4,2.25\nTotal,5,4.25\n")
    assert db.rows("SELECT item FROM t") == [("Total",), ("nut",)]
    db.write("t.csv", "item,qty,price\ncap,TBD,TBD\n" + STOCK + "Total,7,3.75\n")
    assert db.rows("SELECT item FROM t") == [("cap",), ("bolt",), ("nut",)]
    db.write("t.csv", "item,qty,price\n,pcs,EUR\nTotal,0,0\n")
    assert db.rows() == []
    db.write("t.csv", "item,qty,price\n" + STOCK)
    assert "missing footer" in db.error().message_primary


def test_footer_without_words_does_not_match_a_later_row(db):
    rows = "1,1,Ada,10.50\n1,2,Bo,20.25\n1,3,Cy,45.00\n"
    db.table("", db.write("t.csv", "kind,id,name,amount\n" + rows + "3,6,,75.75\n"))
    assert len(db.rows()) == 3
    db.write("t.csv", "kind,id,name,amount\n" + rows)
    assert "missing footer" in db.error().message_primary


@pytest.mark.parametrize("footer", ["({} rows affected)", "END,{},0"])
def test_files_of_any_length_share_a_footer(db, footer):
    for count in (1, 5, 9000):
        db.write(f"in/{count}.csv", "day,what,amount\n" + many(count) + footer.format(count) + "\n")
    db.table("", db.folder / "in")
    assert db.value("SELECT count(*) FROM t") == 9006


def test_rest_of_an_escaped_line_is_no_footer(db):
    db.table("", db.write("t.csv", "1\ta\n2\tb\\\nand a second line, which is long enough for a footer.\n"))
    db.follow_hint(db.error())
    assert db.rows("SELECT _c1 FROM t")[1][0].endswith("footer.")


@pytest.mark.parametrize("place", [0, 3])
def test_row_with_another_separator_is_neither_units_nor_footer(db, place):
    rows = ["2024-01-13,bolt,3\n"] * 3
    rows.insert(place, "2024-01-14 a long nut 4\n")
    db.table("", db.write("t.csv", "day,item,qty\n" + "".join(rows)))
    assert f"line {place + 2}" in db.error().message_primary


@pytest.mark.parametrize("count, workers", [(3, 0), (9000, 0), (9000, 2)])
def test_declared_columns_refuse_a_line_of_totals(db, count, workers):
    total = sum(i % 7 + 0.25 for i in range(count))
    file = db.write("t.csv", "day,what,amount\n" + many(count) + f",Total,{total}\n")
    db.table("day date, what text, amount numeric", file)
    db.run(f"SET max_parallel_workers_per_gather = {workers}; SET parallel_setup_cost = 0")
    db.run("SET csv_spark_fdw.work_unit_size = 20000")
    db.follow_hint(db.error("SELECT count(*) FROM t"))
    assert db.value("SELECT sum(amount) FROM t") == total
    db.table("day date, what text, amount numeric", file, skipFooter=0)
    assert db.value("SELECT sum(amount) FROM t") == 2 * total


@pytest.mark.parametrize("text, names, rows", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_declared_columns_keep_rows_that_look_like_other_lines(db, text, names, rows):
    db.table(", ".join(f'"{name}" text' for name in names), db.write("t.csv", text))
    assert db.rows() == rows
