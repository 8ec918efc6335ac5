from edgelid.cli import main

main()
