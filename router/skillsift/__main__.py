from skillsift.cli import main

main()
