from zslengine.cli.main import main

main()
