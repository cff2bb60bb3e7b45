"""The site: thin views over the use-cases of `grader.course`.

Putting it together:  server → app → site
Every request:        lanes (when), access (who), limits (how much), pages (language), errors
For a student:        sets, study, api; forms reads their fields; client is the API's other end
For the instructor:   instructor (looking), decisions (changing), downloads
"""
