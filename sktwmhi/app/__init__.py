"""``sktwmhi app``: the whole product in the browser, as a thin server over `workflows.project`."""
