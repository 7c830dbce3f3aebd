// A pipelined polyphase filter feeds a FIFO, so that everything behind it has two cycles for each symbol. The loop of
// the sequence detector is cut in two: the first echo tap and the slicers, then the comparison of the survivors. The
// other taps are worked out a symbol ahead for both survivors, and the carrier loop closes in two symbols.
// The price is the registers, and most of the latency that is allowed. Short paths glitch little, so it is also the
// design with the least power.
module qam_receiver (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [19:0] s_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [7:0]  m_axis_tdata,
  output logic        m_axis_tlast,
  output logic [3:0]  m_axis_tuser
);
  localparam logic [63:0] PREAMBLE = 64'h42174CE5DC1BBB58;
  localparam int          SYNC = 22;         // the symbols that the correlator looks for
  localparam int          FIRST = SYNC - 4;  // the symbol in the detector when the count is 0
  localparam int          WAIT = 6;          // samples wait for the correlator, and for the filter's weights
  localparam logic [2:0]  SEARCH = 3'b000, TRAIN = 3'b001, HEADER = 3'b011, PAYLOAD = 3'b111, DRAIN = 3'b110;

  logic [2:0] state_q;
  logic [7:0] count_q;  // symbols since the sync word or the reset, up to 192
  logic [1:0] mode_q;
  logic [9:0] remaining_q;  // pairs of bits to be detected, less one
  logic       warm_q;   // 22 symbols after a reset, which is less than a lead-in and a sync word, old data is gone
  logic       started_q, tracking_q, found_q;
  logic [2:0] write_q, read_q;
  logic       odd_q;    // the second of a symbol's two cycles

  wire in_payload = state_q[2];
  wire locked     = state_q[1];
  wire active     = state_q[1] || state_q[0];

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;
  wire step  = s_axis_tvalid && s_axis_tready;
  wire even  = step && !odd_q && write_q != read_q;
  wire odd   = step && odd_q;
  wire clear = rst || found_q;
  wire start = rst || step && found_q;

  wire step_clk, even_clk, odd_clk, frame_clk;
  qam_clock_gate step_gate (.clk, .enable(rst || step), .gated(step_clk));
  qam_clock_gate even_gate (.clk, .enable(even), .gated(even_clk));
  qam_clock_gate odd_gate (.clk, .enable(odd), .gated(odd_clk));
  qam_clock_gate frame_gate (.clk, .enable(start || even), .gated(frame_clk));

  // ---- Arithmetic, modulo 4096. A carry-save number is two words. ----

  function automatic logic [23:0] compress(input logic [11:0] a, input logic [11:0] b, input logic [11:0] late);
    compress = {(a & b | (a | b) & late) << 1, a ^ b ^ late};
  endfunction

  function automatic logic [23:0] include_word(input logic [23:0] pair, input logic [11:0] late);
    include_word = compress(pair[23:12], pair[11:0], late);
  endfunction

  function automatic logic [23:0] merge(input logic [23:0] a, input logic [23:0] b);
    merge = include_word(compress(a[23:12], b[23:12], a[11:0]), b[11:0]);
  endfunction

  // A Kogge-Stone adder.
  function automatic logic [11:0] resolve(input logic [23:0] pair);
    logic [11:0] carries, passes;
    carries = pair[23:12] & pair[11:0];
    passes  = pair[23:12] | pair[11:0];
    for (int span = 1; span < 12; span *= 2) begin
      carries = carries | passes & carries << span;
      passes  = passes & passes << span;
    end
    resolve = pair[23:12] ^ pair[11:0] ^ carries << 1;
  endfunction

  // ---- Detection, on the signs of the sums of neighbouring samples ----

  logic [20*WAIT-1:0] samples_q;
  logic [2*SYNC-2:0]  signs_i_q, signs_q_q;
  logic               minus_i_q, minus_q_q;
  logic [3:0]         size_i_q, size_q_q;
  logic [4:0]         late_q, peak_q, early_q, best_q;
  logic [8:0]         octants_q;  // for the last three samples
  logic [6:0]         first_time_q;

  // Half of the correlation with the sync word, as a sign and a size.
  function automatic logic [4:0] correlate(input logic [2*SYNC-2:0] signs);
    logic [21:0] x;
    logic [13:0] threes;
    logic [3:0]  ones, twos;
    logic [1:0]  fours;
    logic [4:0]  n;
    for (int k = 0; k < SYNC; k++) x[k] = signs[2*k] != PREAMBLE[64-SYNC+k];
    for (int k = 0; k < 7; k++) {threes[7+k], threes[k]} = count3(x[3*k+:3]);
    {ones[2], ones[0]} = count3(threes[2:0]);
    {ones[3], ones[1]} = count3(threes[5:3]);
    {twos[2], twos[0]} = count3(threes[9:7]);
    {twos[3], twos[1]} = count3(threes[12:10]);
    fours = count3({threes[13], ones[3:2]});
    n = 5'({twos[2], twos[0], ones[0]}) + 5'({twos[3], twos[1], ones[1]}) + 5'({fours, threes[6]}) + 5'(x[21]);
    correlate = n > 5'(SYNC / 2) ? {1'b1, 4'(n - SYNC / 2)} : {1'b0, 4'(SYNC / 2 - n)};
  endfunction

  function automatic logic [1:0] count3(input logic [2:0] x);
    count3 = {x[0] & x[1] | x[2] & (x[0] | x[1]), ^x};
  endfunction

  wire       wide    = size_i_q > size_q_q;
  wire [3:0] greater = wide ? size_i_q : size_q_q, lesser = wide ? size_q_q : size_i_q;
  wire [5:0] norm    = {1'b0, greater, 1'b0} + 6'(lesser);

  // The angle of the correlation, less the preamble's own 45 degrees.
  wire [2:0] octant = 5'(greater) <= {lesser, 1'b0} ? {minus_q_q, minus_i_q != minus_q_q, 1'b0}
                    : wide ? {!minus_i_q, 2'b11} : {minus_q_q, 2'b01};

  // The threshold is low. Training rejects false peaks, and a higher peak starts it again.
  // Just after a peak the bar is higher, because signs can make the echo look as strong as the signal.
  wire [5:0] bar   = !active ? 6'd16 : count_q[5:1] == 5'd0 ? 6'(best_q) + 6'd6 : 6'(best_q);
  wire       found = warm_q && !locked && !found_q && peak_q > late_q && 6'(peak_q) > bar;

  wire [6:0] pair_i = {samples_q[9], samples_q[9:4]} + {s_axis_tdata[9], s_axis_tdata[9:4]} + 7'd1;
  wire [6:0] pair_q = {samples_q[19], samples_q[19:14]} + {s_axis_tdata[19], s_axis_tdata[19:14]} + 7'd1;

  // The correlator rests during a payload, but wakes before the next preamble can begin.
  wire listening = state_q != PAYLOAD || remaining_q[9:5] == 5'd0;
  wire sync_clk, start_clk;
  qam_clock_gate sync_gate (.clk, .enable(step && listening), .gated(sync_clk));
  qam_clock_gate start_gate (.clk, .enable(start), .gated(start_clk));

  always_ff @(posedge step_clk) begin
    samples_q <= {samples_q[20*WAIT-21:0], s_axis_tdata};
    found_q   <= !rst && found;
  end

  always_ff @(posedge sync_clk) begin
    signs_i_q             <= {signs_i_q[2*SYNC-3:0], pair_i[6]};
    signs_q_q             <= {signs_q_q[2*SYNC-3:0], pair_q[6]};
    {minus_i_q, size_i_q} <= correlate(signs_i_q);
    {minus_q_q, size_q_q} <= correlate(signs_q_q);
    late_q                <= norm[4:0] | {5{norm[5]}};
    peak_q                <= late_q;
    early_q               <= peak_q;
    octants_q             <= {octants_q[5:0], octant};
    first_time_q          <= 7'd96 + 7'(early_q) - 7'(late_q);
  end

  always_ff @(posedge start_clk) best_q <= early_q;

  // ---- Loop gains, as right shifts, tuned by simulation. A drift shift of 5 stops that loop. ----

  logic [27:0] shifts;
  always @* begin
    if (!in_payload) begin
      if (count_q[5:0] < 6'd4) shifts = 28'h5042001;
      else if (count_q[5:0] < 6'd8) shifts = 28'h5042113;
      else if (count_q[5:0] < 6'd16) shifts = 28'h5143113;
      else if (count_q[5:0] < 6'd40) shifts = 28'h4254122;
      else shifts = 28'h3263222;
    end else if (mode_q[1]) shifts = !count_q[7] ? 28'h2264134 : count_q[6] ? 28'h4294336 : 28'h4274135;
    else if (mode_q[0]) shifts = count_q[7] ? 28'h42A5236 : 28'h3375234;
    else shifts = count_q[7] ? 28'h43A5336 : 28'h4385334;
  end

  logic [1:0] drift_shift_q, phase_shift_q, gain_shift_q, timing_shift_q, echo_shift_q;
  logic [2:0] frequency_shift_q, dc_shift_q;

  always_ff @(posedge odd_clk) begin
    drift_shift_q     <= 2'(shifts[27:24] - 4'd2);
    phase_shift_q     <= shifts[21:20];
    frequency_shift_q <= 3'(shifts[19:16] - 4'd4);
    gain_shift_q      <= 2'(shifts[15:12] - 4'd2);
    timing_shift_q    <= shifts[9:8];
    echo_shift_q      <= shifts[5:4];
    dc_shift_q        <= 3'(shifts[3:0] - 4'd1);
  end

  // ---- Symbol timing ----

  logic [14:0]        time_q;     // where a sample lies between two symbols
  logic [14:0]        stride_q;
  logic [2:0]         strobes_q;  // the last sample before a symbol, in each stage of the filter
  logic signed [9:0]  timing_error_q;
  logic signed [13:0] drift_q;

  wire signed [11:0] nudge  = $signed({timing_error_q, 2'b00}) >>> timing_shift_q;
  wire [15:0]        time_d = 16'(time_q) + 16'(stride_q);

  always_ff @(posedge step_clk) begin
    stride_q <= tracking_q && !clear ? 15'd16384 + 15'(nudge) + 15'(drift_q >>> 7) : 15'd16384;
    if (clear) begin
      time_q    <= {rst ? 7'd0 : first_time_q, 8'd0};
      strobes_q <= '0;
      write_q   <= '0;
      read_q    <= '0;
      odd_q     <= 1'b0;
    end else begin
      time_q    <= time_d[14:0];
      strobes_q <= {strobes_q[1:0], time_d[15]};
      write_q   <= write_q + 3'(strobes_q[2]);
      read_q    <= read_q + 3'(odd_q);
      odd_q     <= !odd_q && write_q != read_q;
    end
  end

  // ---- Matched filter: each sample adds to the sums of the four symbols around it ----

  wire  [25:0] weights;
  logic [25:0] weights_q;
  wire  [23:0] filtered;

  qam_pulse_table rising (.phase(time_q[14:9]), .outer(weights[4:0]), .inner(weights[12:5]));
  qam_pulse_table falling (.phase(~time_q[14:9]), .outer(weights[25:21]), .inner(weights[20:13]));
  always_ff @(posedge step_clk) weights_q <= weights;

  // The weight is in radix-4 Booth digits. Rows are negated by ones' complement, and have two guard bits.
  function automatic logic [13:0] product(input logic signed [9:0] x, input logic signed [7:0] weight);
    logic [8:0]         digits;
    logic signed [17:0] part;
    logic [14:0]        total;
    digits = {weight, 1'b0};
    total  = '0;
    for (int k = 0; k < 8; k += 2) begin
      part  = digits[k] != digits[k+1] ? 18'(x) <<< k : digits[k+1] != digits[k+2] ? 18'(x) <<< k + 1 : 18'sd0;
      total += part[16:2] ^ {15{digits[k+2] && !(digits[k+1] && digits[k])}};
    end
    product = total[14:1];
  endfunction

  for (genvar n = 0; n < 2; n++) begin : g_filter
    wire signed [9:0] x = samples_q[20*(WAIT-1)+10*n+:10];
    logic [55:0]      products_q, sums_q;

    always_ff @(posedge step_clk) begin
      products_q <= {product(x, 8'($signed(weights_q[25:21]))), product(x, weights_q[20:13]),
                     product(x, weights_q[12:5]), product(x, 8'($signed(weights_q[4:0])))};
      sums_q[13:0] <= (strobes_q[2] ? 14'd0 : sums_q[13:0]) + products_q[13:0];
      for (int k = 14; k < 56; k += 14) begin
        sums_q[k+:14] <= (strobes_q[2] ? sums_q[k-14+:14] : sums_q[k+:14]) + products_q[k+:14];
      end
    end

    assign filtered[12*n+:12] = sums_q[55:44];
  end

  // ---- FIFO. A fast transmitter gains up to four samples in a burst on the datapath's two cycles a symbol. ----

  wire [95:0] words;
  for (genvar n = 0; n < 4; n++) begin : g_fifo
    wire         word_clk;
    logic [23:0] word_q;
    qam_clock_gate gate (.clk, .enable(step && strobes_q[2] && write_q[1:0] == n), .gated(word_clk));
    always_ff @(posedge word_clk) word_q <= filtered;
    assign words[24*n+:24] = word_q;
  end

  wire [23:0] symbol = read_q[1] ? (read_q[0] ? words[95:72] : words[71:48]) : read_q[0] ? words[47:24] : words[23:0];

  // ---- DC offset (even cycle), gain (odd) and rotation (even), after which one unit of the constellation is 64 ----

  logic [14:0]        phase_q;  // in turns
  logic signed [14:0] frequency_q;
  logic [13:0]        gain_q;   // an exponent and a mantissa
  logic [6:0]         mantissa_q;
  wire  [19:0]        dc;
  wire  [23:0]        amplified;
  wire  [47:0]        points;   // in carry-save form

  // A row of a product is x times a digit from -1 to 2, given plus one. Negation is by ones' complement.
  function automatic logic [12:0] row(input logic [12:0] x, input logic [1:0] digit);
    row = {13{digit == 2'd0}} & ~{x[12], x[12:1]} | {13{digit == 2'd2}} & {x[12], x[12:1]} | {13{digit == 2'd3}} & x;
  endfunction

  wire [3:0] cosine;
  wire [5:0] sine;
  qam_circle_table circle (.angle(phase_q[11:6] ^ {6{phase_q[12]}}), .cosine, .sine);

  always_ff @(posedge even_clk) mantissa_q <= gain_q[11:5];

  // Here and below, part 0 is the real part and part 1 the imaginary one.
  for (genvar n = 0; n < 2; n++) begin : g_point
    logic signed [11:0] coarse_q, amplified_q;
    logic [23:0]        point_q;

    wire signed [11:0] centred = symbol[12*n+:12] - 12'($signed(dc[10*n+:10]));
    always_ff @(posedge even_clk) coarse_q <= gain_q[13] ? centred : gain_q[12] ? centred >>> 1 : centred >>> 2;

    wire [11:0] rows[7];
    for (genvar k = 0; k < 7; k++) begin : g_row
      wire signed [11:0] shifted = coarse_q >>> k + 1;
      assign rows[k] = shifted & {12{mantissa_q[6-k]}};
    end
    wire [23:0] scaled = merge(include_word(compress(coarse_q, rows[0], rows[1]), rows[2]),
                               include_word(compress(rows[3], rows[4], rows[5]), rows[6]));
    always_ff @(posedge odd_clk) amplified_q <= resolve(scaled);
    assign amplified[12*n+:12] = amplified_q;

    // The imaginary part is the real part after another quarter turn.
    wire [2:0]         sector = phase_q[14:12] + 3'(2 * n);
    wire               swap   = sector[1] != sector[0];
    wire [11:0]        part_i = amplified[11:0] ^ {12{sector[2] != sector[1]}};
    wire [11:0]        part_q = amplified[23:12] ^ {12{sector[2]}};
    wire signed [12:0] along  = 13'($signed(swap ? part_q : part_i)), across = 13'($signed(swap ? part_i : part_q));
    wire [11:0]        top    = {12{sine[5]}} & across[11:0] | {12{sine[4]}} & across[12:1];

    always_ff @(posedge even_clk) begin
      point_q <= include_word(merge(compress(along[11:0], along[12:1], top),
                                    compress(12'(row(along >>> 2, cosine[3:2])), 12'(row(along >>> 4, cosine[1:0])),
                                             12'(row(across >>> 2, sine[3:2])))), 12'(row(across >>> 4, sine[1:0])));
    end
    assign points[24*n+:24] = point_q;
  end

  // ---- Sequence detection. Survivor 0 is the leader, and survivor 1 its rival. ----

  logic [15:0] newest_q;   // each survivor's last decision, with its real level above its imaginary one
  logic [1:0]  parents_q;  // which survivor each one continues
  logic [63:0] paths_q;    // each survivor's last four decisions, with the newest lowest, from the odd cycle on
  logic [6:0]  gap_q;      // how much worse the rival fits
  logic        contest_q;
  wire  [47:0] taps;       // with 7 fraction bits

  // A level is two Booth digits. The tap is taken to be half a step above its bits, so inverting them negates it.
  function automatic logic [23:0] times(input logic [7:0] tap, input logic [3:0] level, input logic minus);
    logic [7:0] high, low;
    high         = tap ^ {8{level[3] != minus}};
    low          = tap ^ {8{level[1] != minus}};
    times[23:12] = {12{level[2] != level[1]}} & {{3{high[7]}}, high, 1'b1}
                 | {12{level[3:1] == 3'b011 || level[3:1] == 3'b100}} & {{2{high[7]}}, high, 2'b10};
    times[11:0]  = {12{level[0]}} & {{5{low[7]}}, low[7:1]} | {12{level[1:0] == 2'b10}} & {{4{low[7]}}, low};
  endfunction

  // One part of a decision's echo, negated, as four rows.
  function automatic logic [47:0] echo(input logic [15:0] tap, input logic [7:0] decision, input logic part);
    echo = {times(part ? tap[15:8] : tap[7:0], decision[7:4], 1'b1),
            times(part ? tap[7:0] : tap[15:8], decision[3:0], part)};
  endfunction

  function automatic logic [3:0] nearest(input logic [9:0] x, input logic [1:0] mode);
    logic [1:0] ring;
    ring    = x[8:7] == {2{x[9]}} ? x[6:5] : {2{!x[9]}};
    nearest = {x[9], mode[1] ? {ring, 1'b1} : mode[0] ? {ring[1], 2'b10} : 3'b100};
  endfunction

  function automatic logic [6:0] residue(input logic [9:0] x, input logic signed [3:0] ideal);
    logic [5:0] whole;
    whole   = x[9:4] - 6'(ideal);
    residue = whole[4:2] == {3{whole[5]}} ? {whole[2:0], x[3:0]} : {whole[5], {6{!whole[5]}}};
  endfunction

  // The cost of an error, where 8 is half of the way to the next level.
  localparam logic [127:0] SQUARES = {8'd124, 8'd108, 8'd94, 8'd81, 8'd69, 8'd57, 8'd47, 8'd38,
                                      8'd30, 8'd22, 8'd16, 8'd11, 8'd7, 8'd3, 8'd1, 8'd0};

  // The level next to a level, on the error's side.
  function automatic logic [3:0] neighbour(input logic [3:0] level, input logic down, input logic [1:0] mode);
    neighbour = level + (mode[1] ? {{2{down}}, 2'b10} : mode[0] ? {down, 3'b100} : 4'b1000);
  endfunction

  wire [5:0] index        = 6'(63 - FIRST) - count_q[5:0];
  wire       training_bit = PREAMBLE[index];

  wire [47:0] tails;
  wire [39:0] cleans;
  wire [15:0] levels, runners;
  wire [27:0] errors, costs;
  wire [7:0]  doubts;

  for (genvar s = 0; s < 2; s++) begin : g_survivor
    wire [7:0] nexts, sizes;

    for (genvar n = 0; n < 2; n++) begin : g_part
      // Even cycle: the older echoes, for whatever continues this survivor. The constant undoes the rows' truncation.
      logic [11:0] tail_q;
      wire [47:0]  second = echo(taps[31:16], paths_q[32*s+:8], n), third = echo(taps[47:32], paths_q[32*s+8+:8], n);
      always_ff @(posedge even_clk) begin
        tail_q <= resolve(merge(merge(second[47:24], second[23:0]),
                                merge(compress(third[47:36], third[35:24], 12'd4), third[23:0])));
      end
      assign tails[24*s+12*n+:12] = tail_q;

      // Odd cycle: the first echo, and the slicer.
      wire [47:0] first = echo(taps[15:0], newest_q[8*s+:8], n);
      wire [23:0] base  = include_word(points[24*n+:24], parents_q[s] ? tails[24+12*n+:12] : tails[12*n+:12]);
      wire [11:0] clean = resolve(merge(include_word(base, first[11:0]),
                                        compress(first[47:36], first[35:24], first[23:12])));
      wire        minus = locked ? clean[11] : training_bit;

      // In a payload, an error within the constellation is only the low bits of the point.
      wire       beyond  = clean[10:9] != {2{clean[11]}};
      wire       outmost = beyond || mode_q == 2'd0 && clean[8] != clean[11]
                        || (mode_q[1] ? clean[8:6] == {3{!clean[11]}} : clean[8:7] == {2{!clean[11]}});
      wire [3:0] inside_size = mode_q[1] ? clean[5:2] ^ {4{!clean[6]}} : mode_q[0] ? clean[6:3] ^ {4{!clean[7]}}
                             : clean[7:4] ^ {4{!clean[8]}};
      wire [3:0] outside_size = mode_q[1] && clean[10:9] == {clean[11], !clean[11]} && clean[8:6] == {3{clean[11]}}
                              ? {1'b1, clean[5:3] ^ {3{clean[11]}}} : mode_q == 2'd0 ? 4'd7 : mode_q[0] ? 4'd10 : 4'd15;

      logic [9:0] clean_q;
      logic [3:0] level_q, doubt_q, away_q;
      always_ff @(posedge odd_clk) begin
        clean_q <= clean[11:2];
        level_q <= s == 1 || in_payload ? nearest(clean[11:2], mode_q) : {minus, !minus, 2'b10};
        doubt_q <= outmost ? 4'd0 : inside_size;
        away_q  <= beyond ? outside_size : {1'b0, inside_size[3:1]};
      end

      wire [6:0] error = residue(clean_q, level_q);
      assign cleans[20*s+10*n+:10]  = clean_q;
      assign levels[8*s+4-4*n+:4]   = level_q;
      assign errors[14*s+7*n+:7]    = error;
      assign costs[14*s+7*n+:7]     = SQUARES[{away_q, 3'd0}+:7];
      assign nexts[4-4*n+:4]        = neighbour(level_q, error[6], mode_q);
      assign sizes[4*n+:4]          = doubt_q;
    end

    // The survivor's second choice moves the more doubtful part.
    wire moves_i = sizes[3:0] > sizes[7:4];
    assign doubts[4*s+:4]  = moves_i ? sizes[3:0] : sizes[7:4];
    assign runners[8*s+:8] = moves_i ? {nexts[7:4], levels[8*s+:4]}
                           : {levels[8*s+4+:4], sizes[7:4] != 4'd0 ? nexts[3:0] : levels[8*s+:4]};
  end

  wire [31:0] winner = parents_q[0] ? paths_q[63:32] : paths_q[31:0];
  wire [23:0] other  = parents_q[1] ? paths_q[55:32] : paths_q[23:0];

  // A rival whose last two decisions are the leader's can never overtake it.
  always_ff @(posedge odd_clk) begin
    paths_q   <= {other, newest_q[15:8], winner[23:0], newest_q[7:0]};
    contest_q <= in_payload && state_q[0] && {other[7:0], newest_q[15:8]} != {winner[7:0], newest_q[7:0]};
  end

  // Even cycle: the lead is compared with zero and with both survivors' second choices, all at once.
  wire [23:0] lead_pair = merge(compress({4'd0, gap_q, 1'b1}, {4'd0, costs[27:21], 1'b1}, {4'd0, costs[20:14], 1'b1}),
                                {~{4'd0, costs[13:7], 1'b0}, ~{4'd0, costs[6:0], 1'b0}});
  wire [13:0] detours   = {~doubts[7:4], 3'b100, ~doubts[3:0], 3'b100};
  wire [11:0] lead      = resolve(lead_pair);
  wire [11:0] above     = resolve(include_word(lead_pair, ~{4'd0, detours[6:0], 1'b0}));
  wire [11:0] below     = resolve(include_word(lead_pair, {4'd0, detours[13:7], 1'b0}));

  wire       overtake     = contest_q && lead[9];
  wire       rival_stays  = contest_q && above[10];
  wire       leader_stays = !below[10];
  wire [7:0] diagonal     = {cleans[9], cleans[9:3]} + {cleans[19], cleans[19:13]};
  wire       header_bit   = diagonal[7];
  wire [7:0] chosen       = state_q == HEADER ? {2{header_bit, !header_bit, 2'b10}} : levels[7:0];

  logic [6:0] error_i_q, error_q_q;

  always_ff @(posedge even_clk) begin
    if (overtake) begin
      newest_q               <= {leader_stays ? levels[7:0] : runners[15:8], levels[15:8]};
      parents_q              <= {!leader_stays, 1'b1};
      gap_q                  <= leader_stays ? ~lead[7:1] : detours[13:7];
      {error_q_q, error_i_q} <= errors[27:14];
    end else begin
      newest_q               <= {rival_stays ? levels[15:8] : in_payload ? runners[7:0] : chosen, chosen};
      parents_q              <= {rival_stays, 1'b0};
      gap_q                  <= rival_stays ? lead[7:1] : detours[6:0];
      {error_q_q, error_i_q} <= errors[13:0];
    end
  end

  // ---- The loops ----

  // An error, with the half step that its bits lack, times 0, 1 or 2 as the level is 1, 2 to 3, or more.
  function automatic logic [8:0] weigh(input logic [6:0] error, input logic [3:0] level, input logic minus);
    logic [6:0] x;
    logic       large_level, unit_level;
    x           = error ^ {7{level[3] != minus}};
    large_level = level[3] ? !level[2] || level[1:0] == 2'd0 : level[2];
    unit_level  = level[2:0] == {level[3], level[3], 1'b1};
    weigh       = large_level ? {x, 2'b10} : unit_level ? 9'd0 : {x[6], x, 1'b1};
  endfunction

  wire signed [8:0]  turn_i = weigh(error_q_q, newest_q[7:4], 1'b0), turn_q = weigh(error_i_q, newest_q[3:0], 1'b1);
  wire signed [10:0] step_i = $signed({turn_i, 2'b00}) >>> phase_shift_q;
  wire signed [10:0] step_q = $signed({turn_q, 2'b00}) >>> phase_shift_q;

  logic signed [9:0] phase_error_q, radial_error_q;

  always_ff @(posedge odd_clk) begin
    phase_error_q  <= 10'(turn_i) + 10'(turn_q);
    radial_error_q <= 10'($signed(weigh(error_i_q, newest_q[7:4], 1'b0)))
                    + 10'($signed(weigh(error_q_q, newest_q[3:0], 1'b0)));
  end

  // The lowest bit of these steps rounds them.
  wire signed [12:0] frequency_step = $signed({phase_error_q, 3'b000}) >>> frequency_shift_q;
  wire signed [10:0] radial_step    = $signed({radial_error_q, 1'b0}) >>> gain_shift_q;

  wire phase_clk;
  qam_clock_gate phase_gate (.clk, .enable(start || odd && started_q), .gated(phase_clk));

  always_ff @(posedge phase_clk) begin
    if (clear) phase_q <= {rst ? 3'd0 : octants_q[8:6], 12'd0};
    else phase_q <= phase_q + 15'(frequency_q >>> 5) + 15'(step_i) + 15'(step_q);
  end

  always_ff @(posedge even_clk) begin
    frequency_q <= started_q ? frequency_q + 15'(frequency_step >>> 1) + 15'(frequency_step[0]) : 15'd0;
  end

  // Without decisions, the gain follows the envelope.
  function automatic logic [7:0] extent(input logic [9:0] x);
    extent = x[9] != x[8] ? 8'd63 : {2'b00, x[7:2] ^ {6{x[9]}}};
  endfunction

  wire [7:0]         excess    = extent(cleans[9:0]) + extent(cleans[19:10]) - 8'd36;
  wire signed [12:0] gain_step = tracking_q ? 13'(radial_step) : {excess, 5'b00000};
  logic signed [12:0] gain_step_q;
  wire [14:0]        gain_d    = {1'b0, gain_q} + ~15'(gain_step_q >>> 1) + 15'(!gain_step_q[0]);

  always_ff @(posedge even_clk) gain_step_q <= gain_step;

  always_ff @(posedge odd_clk) begin
    if (!warm_q) gain_q <= 14'h1000;
    else if (!gain_d[14] && !(&gain_d[13:12])) gain_q <= gain_d[13:0];
  end

  // Timing nulls the precursor, which the echo leaves almost alone.
  wire signed [11:0] drift_step = $signed({timing_error_q, 2'b00}) >>> drift_shift_q;

  always_ff @(posedge even_clk) begin
    timing_error_q <= 10'($signed(weigh(error_i_q, levels[7:4], 1'b0)))
                    + 10'($signed(weigh(error_q_q, levels[3:0], 1'b0)));
  end

  always_ff @(posedge odd_clk) begin
    if (!tracking_q) drift_q <= '0;
    else if (drift_shift_q != 2'd3) drift_q <= drift_q + 14'(drift_step);
  end

  // The DC offset lies before the rotation and the gain, so its error is turned back, to the nearest quarter turn,
  // and divided by the gain's exponent.
  logic [1:0] quadrant_q;
  logic [2:0] dc_scale_q;

  always_ff @(posedge even_clk) begin
    quadrant_q <= phase_q[14:13] + 2'(phase_q[12]);
    dc_scale_q <= dc_shift_q + 3'(gain_q[13:12]);
  end

  for (genvar n = 0; n < 2; n++) begin : g_dc
    logic [14:0]       dc_q;  // with 5 fraction bits
    wire               minus  = quadrant_q[1] != (quadrant_q[0] && n == 0);
    wire [6:0]         error  = (quadrant_q[0] == n ? error_i_q : error_q_q) ^ {7{minus}};
    wire signed [12:0] change = $signed({error, 6'b100000}) >>> dc_scale_q;

    always_ff @(posedge odd_clk) dc_q <= tracking_q ? dc_q + 15'(change >>> 1) + 15'(change[0]) : 15'd0;
    assign dc[10*n+:10] = dc_q[14:5];
  end

  // The product of an error and the conjugate of a symbol's signs is made of its sum and its difference.
  wire signed [7:0]  sum             = {error_i_q[6], error_i_q} + {error_q_q[6], error_q_q} + 8'd1;
  wire signed [7:0]  difference      = {error_q_q[6], error_q_q} - {error_i_q[6], error_i_q};
  wire signed [10:0] sum_step        = $signed({sum, 3'b000}) >>> echo_shift_q;
  wire signed [10:0] difference_step = $signed({difference, 3'b000}) >>> echo_shift_q;

  for (genvar k = 0; k < 3; k++) begin : g_tap
    localparam int WIDTH = k < 2 ? 13 : 12, FRACTION = k < 2 ? 5 : 6;

    wire sign_i = winner[8*k+7], sign_q = winner[8*k+3];

    for (genvar n = 0; n < 2; n++) begin : g_part
      logic signed [WIDTH-1:0] tap_q;
      wire                     minus  = n == 0 ? sign_q : sign_i;
      wire signed [10:0]       change = ((sign_i != sign_q) == n ? sum_step : difference_step) ^ {11{minus}};

      always_ff @(posedge odd_clk) tap_q <= tracking_q ? tap_q + WIDTH'(change) + WIDTH'(minus) : '0;
      assign taps[16*k+8*n+:8] = 8'(tap_q >>> FRACTION);
    end
  end

  // ---- Framing ----

  logic [1:0]  misses_q;     // training symbols with the wrong sign
  logic [1:0]  station_q;
  logic [4:0]  flight_q;     // which of the leader's decisions are payload
  logic [1:0]  spare_q;      // pairs of bits after the last whole byte
  logic [11:0] bits_q;

  function automatic logic [2:0] gray(input logic [2:0] level);
    gray = level ^ level >> 1;
  endfunction

  wire        miss        = tracking_q && header_bit != training_bit;
  wire [1:0]  pairs       = {mode_q != 2'd0, !mode_q[0] || mode_q[1]};
  wire [10:0] remaining_d = 11'(remaining_q) - 11'(pairs);
  wire [2:0]  code_i      = gray(winner[31:29]), code_q = gray(winner[27:25]);
  wire [2:0]  spare_d     = 3'(spare_q) + 3'(pairs);

  always_ff @(posedge frame_clk) begin
    warm_q     <= !rst && (warm_q || count_q[4:0] == 5'd22);
    flight_q   <= rst ? 5'd0 : {flight_q[3:0], state_q == PAYLOAD};
    started_q  <= !clear && active && (started_q || count_q[1:0] == 2'd2);
    tracking_q <= !clear && active && (tracking_q || count_q[2:0] == 3'd6);
    if (clear) begin
      state_q  <= rst ? SEARCH : TRAIN;
      count_q  <= '0;
      misses_q <= '0;
    end else begin
      count_q  <= count_q + 8'd1 | {count_q[7], &count_q[7:6], 6'd0};
      misses_q <= misses_q + 2'(miss);
      case (state_q)
        TRAIN: begin
          if (miss && misses_q[1]) state_q <= SEARCH;
          else if (count_q[5:0] == 6'(63 - FIRST)) state_q <= HEADER;
        end
        HEADER:  if (count_q[5:0] == 6'(75 - FIRST)) state_q <= PAYLOAD;
        PAYLOAD: if (remaining_d[10]) state_q <= DRAIN;
        default: if (flight_q[3] && !flight_q[2]) state_q <= SEARCH;
      endcase
    end
  end

  always_ff @(posedge even_clk) begin
    if (state_q == HEADER) {mode_q, station_q} <= {mode_q[0], station_q, remaining_q[9]};
    remaining_q <= in_payload ? remaining_d[9:0] : {remaining_q[8:2], header_bit, 2'b11};
  end

  always_ff @(posedge odd_clk) begin
    spare_q <= flight_q[4] ? spare_d[1:0] : 2'd0;
    bits_q <= mode_q[1] ? {bits_q[5:0], code_i, code_q}
            : {bits_q[5:2], mode_q[0] ? {bits_q[3:0], code_i[2:1], code_q[2:1]} : {bits_q[5:0], code_i[2], code_q[2]}};
  end

  // These hold while a byte waits, because everything stands still.
  assign m_axis_tdata = spare_q[1] ? bits_q[11:4] : spare_q[0] ? bits_q[9:2] : bits_q[7:0];
  assign m_axis_tuser = {mode_q, station_q};
  assign m_axis_tlast = !in_payload;

  always_ff @(posedge clk) m_axis_tvalid <= !rst && (!s_axis_tready || odd && flight_q[4] && spare_d[2]);
endmodule

module qam_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// The matched filter's two weights on one side of the pulse, for 64 phases of a symbol. They are the integers that
// give the least error in each phase, with 64 for the pulse's peak.
module qam_pulse_table (
  input  logic [5:0] phase,
  output logic [4:0] outer,
  output logic [7:0] inner
);
  localparam logic [319:0] OUTER = {
      5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,
      5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd1,   5'd0,   5'd0,   5'd0,
      5'd0,   5'd0,   5'd0,   5'd0,   5'd0,  -5'd1,  -5'd1,  -5'd1,  -5'd3,  -5'd3,  -5'd3,  -5'd4,
     -5'd4,  -5'd4,  -5'd5,  -5'd5,  -5'd5,  -5'd5,  -5'd6,  -5'd6,  -5'd7,  -5'd7,  -5'd8,  -5'd8,
     -5'd8,  -5'd8,  -5'd8,  -5'd9,  -5'd9,  -5'd8,  -5'd8,  -5'd9,  -5'd9,  -5'd9,  -5'd9,  -5'd8,
     -5'd9,  -5'd8,  -5'd8,  -5'd8
  };
  localparam logic [511:0] INNER = {
     -8'd6,  -8'd6,  -8'd5,  -8'd4,  -8'd4,  -8'd3,  -8'd2,  -8'd2,  -8'd1,   8'd0,   8'd1,   8'd2,
      8'd4,   8'd4,   8'd6,   8'd7,   8'd9,  8'd10,  8'd11,  8'd13,  8'd14,  8'd15,  8'd16,  8'd19,
     8'd20,  8'd22,  8'd23,  8'd24,  8'd27,  8'd28,  8'd30,  8'd32,  8'd33,  8'd35,  8'd35,  8'd37,
     8'd39,  8'd40,  8'd42,  8'd44,  8'd45,  8'd46,  8'd49,  8'd49,  8'd50,  8'd53,  8'd54,  8'd55,
     8'd55,  8'd56,  8'd57,  8'd59,  8'd60,  8'd60,  8'd62,  8'd62,  8'd62,  8'd63,  8'd64,  8'd64,
     8'd64,  8'd65,  8'd64,  8'd64
  };

  wire [64*16-1:0] entries;
  for (genvar n = 0; n < 64; n++) begin : g_entry
    assign entries[16*n+:16] = {3'd0, OUTER[5*(63-n)+:5], INNER[8*(63-n)+:8]};
  end
  assign {outer, inner} = entries[{phase, 4'd0}+:13];
endmodule

// The nearest points of an integer grid to an eighth of a circle of radius 58.5.
module qam_circle_table (
  input  logic [5:0] angle,
  output logic [3:0] cosine,  // less 43, so two radix-4 digits from -1 to 2 that are added to 48
  output logic [5:0] sine     // plus 5
);
  localparam logic [447:0] COSINE = {
     7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,  7'd58,
     7'd58,  7'd58,  7'd58,  7'd57,  7'd57,  7'd57,  7'd57,  7'd57,  7'd57,  7'd56,  7'd56,  7'd56,
     7'd56,  7'd56,  7'd55,  7'd55,  7'd55,  7'd55,  7'd54,  7'd54,  7'd54,  7'd54,  7'd53,  7'd53,
     7'd53,  7'd52,  7'd52,  7'd52,  7'd51,  7'd51,  7'd51,  7'd50,  7'd50,  7'd50,  7'd49,  7'd49,
     7'd48,  7'd48,  7'd48,  7'd47,  7'd47,  7'd46,  7'd46,  7'd45,  7'd45,  7'd44,  7'd44,  7'd44,
     7'd43,  7'd43,  7'd43,  7'd43
  };
  localparam logic [447:0] SINE = {
      7'd0,   7'd1,   7'd2,   7'd3,   7'd3,   7'd4,   7'd5,   7'd5,   7'd6,   7'd7,   7'd8,   7'd8,
      7'd9,  7'd10,  7'd10,  7'd11,  7'd12,  7'd12,  7'd13,  7'd14,  7'd15,  7'd15,  7'd16,  7'd17,
     7'd17,  7'd18,  7'd19,  7'd19,  7'd20,  7'd21,  7'd21,  7'd22,  7'd23,  7'd23,  7'd24,  7'd25,
     7'd25,  7'd26,  7'd27,  7'd27,  7'd28,  7'd28,  7'd29,  7'd30,  7'd30,  7'd31,  7'd32,  7'd32,
     7'd33,  7'd33,  7'd34,  7'd35,  7'd35,  7'd36,  7'd36,  7'd37,  7'd37,  7'd38,  7'd38,  7'd39,
     7'd40,  7'd40,  7'd41,  7'd41
  };

  wire [64*16-1:0] entries;
  for (genvar n = 0; n < 64; n++) begin : g_entry
    assign entries[16*n+:16] = {6'd0, 4'(COSINE[7*(63-n)+:7] - 7'd43), SINE[7*(63-n)+:6] + 6'd5};
  end
  assign {cosine, sine} = entries[{angle, 4'd0}+:10];
endmodule
