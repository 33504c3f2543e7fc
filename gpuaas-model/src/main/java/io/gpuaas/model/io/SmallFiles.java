package io.gpuaas.model.io;

import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.function.IOFunction;

/** Reads files that fit in memory, such as rate cards and certificates. */
public final class SmallFiles {
    private SmallFiles() {}

    /** Reads at most a whole number of mebibytes. The file may be a pipe. */
    public static byte[] read(Path file, int maxMebibytes) {
        return read(file, maxMebibytes, InputStream::readAllBytes);
    }

    /** A file that is known to be too large is not opened, so its refusal takes no memory. */
    public static <T> T read(Path file, int maxMebibytes, IOFunction<InputStream, T> reading) {
        try {
            requireSmall(file.toString(), Files.isRegularFile(file) ? Files.size(file) : 0, maxMebibytes);
            try (InputStream in = LimitedInput.inAll(Files.newInputStream(file), maxMebibytes)) {
                return reading.apply(in);
            }
        } catch (LimitedInput.OverLimitException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        } catch (NoSuchFileException e) {
            throw new BadInputException(file + ": there is no such file", e);
        } catch (AccessDeniedException e) {
            throw new BadInputException(file + ": permission to read it is denied", e);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** The refusal of a file that a reader streams by itself. */
    public static BadInputException unreadable(Path file, IOException failure) {
        String cause = failure instanceof NoSuchFileException ? "there is no such file" : failure.getMessage();
        return new BadInputException(file + ": it cannot be read: " + cause, failure);
    }

    public static void requireSmall(String name, long size, int maxMebibytes) {
        if (size > (long) maxMebibytes << 20) {
            throw new BadInputException(name + ": it is over the limit of " + maxMebibytes + " MiB");
        }
    }
}
