#include "sim/cli/command.h"

int main(int argc, char **argv)
{
    return (int)command_main(commands, argc, argv);
}
