"""Inference over a slow store does not wait for one file before it asks for the next."""

import threading

from support.faulty import file_answer


def test_each_pass_asks_for_the_later_files_while_it_waits_for_the_first(db, web):
    last_was_asked = threading.Semaphore(0)
    overlapped = []

    def respond(asked):
        if not asked.is_probe and asked.target == "/a.csv":
            overlapped.append(last_was_asked.acquire(timeout=15))
        elif not asked.is_probe and asked.target == "/c.csv":
            last_was_asked.release()
        return file_answer(asked, b"id,price\n1,2.50\n")

    web.respond = respond
    db.table("", web.url("{a,b,c}.csv"), inferSchema="true")
    assert overlapped == [True, True]  # the survey of layouts, and the values
