#include "lab/commands.h"

int main(int argc, char **argv)
{
    return app::run_program("aketls-lab", "Measurements of aketls and its peers.",
                            {app::define_handshake}, argc, argv);
}
