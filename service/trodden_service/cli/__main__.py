from trodden_service.cli import main

main()
