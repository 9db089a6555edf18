"""From any audio or video file to mono samples. Importing one of these modules loads FFmpeg."""
