from footsql.cli import main

main()
