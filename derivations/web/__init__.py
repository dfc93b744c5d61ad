"""The browser page, which runs this package in Pyodide.

`page` is its HTML, and `app.js` its controls. They send each request to `worker.js`, which hands it to `answers`.
`site` gathers the files, and `server` serves them.
"""
