"""The site: thin views over the use-cases of `grader.course`.

Start-up:       server (waitress), app (Flask), site (the state that views share)
Every request:  request_queues, access (sign-in), addresses (links), limits, pages, errors
Students:       sets, study (quiz and practice), own_link, forms, api, client (for `submit --link`)
Instructor:     instructor (pages), instructor_actions (changes), downloads
"""
