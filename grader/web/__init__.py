"""The site: thin views over the use-cases of `grader.course`.

Start-up:       server (waitress), app (Flask), site (the state that views share)
Every request:  request_queues, access (sign-in), addresses (links), limits, pages, errors
Students:       sets, study (quiz and practice), own_link, forms, api, client (for `submit --link`)
Staff:          instructor (a module for each page), staff_scope, staff_tasks, staff_words
"""
