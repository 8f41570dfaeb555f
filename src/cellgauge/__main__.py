from cellgauge.cli.main import app

app(prog_name="cellgauge")
