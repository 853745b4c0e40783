/* load_mongodb ADDRESS: runs each line of its input as a command of that database. */
#include <mongoc/mongoc.h>

int main(int argc, char **argv)
{
    mongoc_init();
    mongoc_client_t *client = argc == 2 ? mongoc_client_new(argv[1]) : NULL;
    bson_error_t error = {.message = "give the address of a database"};
    bool ok = client != NULL;
    for (char line[4096]; ok && fgets(line, sizeof line, stdin);) {
        bson_t *command = bson_new_from_json((const uint8_t *)line, -1, &error);
        ok = command && mongoc_client_write_command_with_opts(client, strrchr(argv[1], '/') + 1, command,
                                                              NULL, NULL, &error);
        bson_destroy(command);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    mongoc_client_destroy(client);
    mongoc_cleanup();
    return !ok;
}
