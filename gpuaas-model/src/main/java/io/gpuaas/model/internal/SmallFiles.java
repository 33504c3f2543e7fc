package io.gpuaas.model.internal;

import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the small files that users hand in: rate cards, certificates, tokens. */
public final class SmallFiles {
    private SmallFiles() {}

    /** Reads at most a whole number of mebibytes. The file may be a pipe. */
    public static byte[] read(Path file, int mostMebibytes) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes((mostMebibytes << 20) + 1);
        } catch (NoSuchFileException e) {
            throw new BadInputException(file + ": there is no such file", e);
        } catch (AccessDeniedException e) {
            throw new BadInputException(file + ": permission to read it is denied", e);
        } catch (IOException e) {
            throw new BadInputException(file + ": it cannot be read: " + e.getMessage(), e);
        }
        requireSmall(file.toString(), bytes.length, mostMebibytes);
        return bytes;
    }

    public static void requireSmall(String name, int size, int mostMebibytes) {
        if (size > mostMebibytes << 20) {
            throw new BadInputException(name + ": it is over the limit of " + mostMebibytes + " MiB");
        }
    }
}
