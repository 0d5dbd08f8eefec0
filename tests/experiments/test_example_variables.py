from provediff.experiments.example_variables import example_variables
from provediff.model.tree import MemoryTree


def test_the_nearest_example_file_is_read_as_dotenv_reads_it():
    text = "# note\r\nexport HOST=db # local\r\nURL=\"pg://${HOST}/x\"\r\nRAW='${HOST}'\r\nEMPTY=\r\nNODE_ENV=dev\r\n"
    tree = MemoryTree({".env.example": "FAR=1", "api/.env.sample": text})

    assert example_variables(tree, "api/v2") == (
        "api/.env.sample",
        {"HOST": "db", "URL": "pg://db/x", "RAW": "${HOST}", "EMPTY": ""},
    )
