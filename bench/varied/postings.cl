/* A search engine's two-word queries: each work-item merges two sorted lists of documents, stored as gaps,
 * and keeps the document in both that has the most occurrences.
 *
 * @kernel intersect
 * @let    QUERIES 8K gpu 1M
 * @let    WORDS 16K
 * @let    MEAN 256
 * @global QUERIES
 * @local  64
 * @arg    in     int 2*QUERIES range 0 WORDS
 * @arg    in     int WORDS+1 steps MEAN
 * @arg    in     uchar (WORDS+1)*MEAN range 1 12
 * @arg    in     uchar (WORDS+1)*MEAN range 1 40
 * @arg    out    int QUERIES
 * @arg    out    int QUERIES
 * @check  exact
 */
__kernel void intersect(__global const int2 *queries, __global const int *starts, __global const uchar *gaps,
                        __global const uchar *occurrences, __global int *matches, __global int *best_document)
{
    size_t q = get_global_id(0);
    int2 words = queries[q];
    int i = starts[words.x], i_end = starts[words.x + 1];
    int j = starts[words.y], j_end = starts[words.y + 1];
    int before_i = 0, before_j = 0, found = 0, best = -1, best_score = 0;

    while (i < i_end && j < j_end) {
        int a = before_i + gaps[i], b = before_j + gaps[j];
        if (a < b) {
            before_i = a;
            i++;
        } else if (b < a) {
            before_j = b;
            j++;
        } else {
            int score = occurrences[i++] + occurrences[j++];
            if (score > best_score) {
                best_score = score;
                best = a;
            }
            before_i = before_j = a;
            found++;
        }
    }
    matches[q] = found;
    best_document[q] = best;
}
