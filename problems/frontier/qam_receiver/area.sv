// A polyphase matched filter in transposed form needs no delay line and no interpolator. Behind a FIFO of latches, one
// datapath takes the real part of each symbol in one cycle and its imaginary part in the next: rotation, gain, a
// sequence detector with two survivors, and the loops. Products are a few truncated rows, and clock gates replace
// enables. The price is a little more noise than exact arithmetic has, and paths that fill most of the period.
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
  localparam int          SYNC = 22;        // the symbols that the correlator looks for
  localparam int          FIRST = SYNC - 2; // the symbol in the detector when the count is 0
  localparam logic [2:0]  SEARCH = 3'b000, TRAIN = 3'b001, HEADER = 3'b011, PAYLOAD = 3'b111, DRAIN = 3'b110;

  logic [2:0] state_q;
  logic [7:0] count_q;  // symbols since the sync word or the reset, up to 192
  logic [1:0] mode_q;
  logic [9:0] remaining_q;  // pairs of bits to be detected, less one
  logic       warm_q;   // 24 symbols after a reset, which is less than a lead-in and a sync word, old data is gone

  wire in_payload = state_q[2];
  wire locked     = state_q[1];
  wire active     = state_q[1] || state_q[0];
  wire started    = active && count_q[7:1] != 7'd0;
  wire tracking   = active && (count_q[7:3] != 5'd0 || count_q[2:1] == 2'b11);

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;
  wire step = s_axis_tvalid && s_axis_tready;

  // ---- Detection, on the signs of the sums of neighbouring samples ----

  logic [5:0]        last_i_q, last_q_q;
  logic [2*SYNC-2:0] signs_i_q, signs_q_q;
  logic [4:0]        peak_q, early_q, best_q;
  logic [2:0]        octant_q;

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

  wire       minus_i, minus_q;
  wire [3:0] size_i, size_q;
  assign {minus_i, size_i} = correlate(signs_i_q);
  assign {minus_q, size_q} = correlate(signs_q_q);

  wire       wide    = size_i > size_q;
  wire [3:0] greater = wide ? size_i : size_q, lesser = wide ? size_q : size_i;
  wire [5:0] norm    = {1'b0, greater, 1'b0} + 6'(lesser);
  wire [4:0] late    = norm[4:0] | {5{norm[5]}};

  // The angle of the correlation, less the preamble's own 45 degrees.
  wire [2:0] octant = 5'(greater) <= {lesser, 1'b0} ? {minus_q, minus_i != minus_q, 1'b0}
                    : wide ? {!minus_i, 2'b11} : {minus_q, 2'b01};

  // The threshold is low. Training rejects false peaks, and a higher peak starts it again.
  // Just after a peak the bar is higher, because signs can make the echo look as strong as the signal.
  wire [5:0] bar   = !active ? 6'd16 : 6'(best_q) + (count_q[5:1] == 5'd0 ? 6'd6 : 6'd0);
  wire       found = warm_q && !locked && peak_q > late && 6'(peak_q) > bar;
  wire       start = rst || step && found;

  wire [6:0] pair_i = {last_i_q[5], last_i_q} + {s_axis_tdata[9], s_axis_tdata[9:4]} + 7'd1;
  wire [6:0] pair_q = {last_q_q[5], last_q_q} + {s_axis_tdata[19], s_axis_tdata[19:14]} + 7'd1;

  // The correlator rests during a payload, but wakes before the next preamble can begin.
  wire listening = state_q != PAYLOAD || remaining_q[9:5] == 5'd0;
  wire sync_clk, start_clk;
  qam_clock_gate sync_gate (.clk, .enable(step && listening), .gated(sync_clk));
  qam_clock_gate start_gate (.clk, .enable(start), .gated(start_clk));

  always_ff @(posedge sync_clk) begin
    last_i_q  <= s_axis_tdata[9:4];
    last_q_q  <= s_axis_tdata[19:14];
    signs_i_q <= {signs_i_q[2*SYNC-3:0], pair_i[6]};
    signs_q_q <= {signs_q_q[2*SYNC-3:0], pair_q[6]};
    peak_q    <= late;
    early_q   <= peak_q;
    octant_q  <= octant;
  end

  always_ff @(posedge start_clk) best_q <= peak_q;

  // ---- Loop gains, as right shifts, tuned by simulation. A drift shift of 5 stops that loop. ----

  logic [27:0] shifts;
  always @* begin
    if (!in_payload) begin
      if (count_q[5:2] == 4'd0) shifts = 28'h5042001;
      else if (count_q[5:3] == 3'd0) shifts = 28'h5143123;
      else if (count_q[5:4] == 2'd0) shifts = 28'h5142113;
      else if (count_q[5:3] < 3'd5) shifts = 28'h4253122;
      else shifts = 28'h3263222;
    end else if (mode_q[1]) shifts = !count_q[7] ? 28'h2263134 : count_q[6] ? 28'h4294336 : 28'h3274135;
    else if (mode_q[0]) shifts = count_q[7] ? 28'h42A5236 : 28'h3375234;
    else shifts = count_q[7] ? 28'h43A5336 : 28'h4385334;
  end

  wire [1:0] drift_shift     = 2'(shifts[27:24] - 4'd2);
  wire [1:0] phase_shift     = shifts[21:20];
  wire [2:0] frequency_shift = 3'(shifts[19:16] - 4'd4);
  wire [1:0] gain_shift      = 2'(shifts[15:12] - 4'd2);
  wire [1:0] timing_shift    = shifts[9:8];
  wire [1:0] echo_shift      = shifts[5:4];
  wire [2:0] dc_shift        = 3'(shifts[3:0] - 4'd1);

  // ---- Symbol timing ----

  logic [14:0]        time_q;     // where this sample lies between two symbols
  logic               strobed_q;  // the sample before was the last before a symbol
  logic signed [8:0]  timing_error_q;
  logic signed [13:0] drift_q;
  logic [2:0]         write_q, read_q;  // Johnson counters, which go twice round the FIFO
  logic               second_q;         // the rotator has the imaginary part, and the detector the real one

  wire signed [11:0] nudge  = $signed({timing_error_q, 3'b000}) >>> timing_shift;
  wire [15:0]        time_d = 16'(time_q) + 16'({!nudge[11], nudge[10:0]}) + 16'({!drift_q[13], drift_q[12:7]})
                            + 16'(16384 - 2048 - 64);
  wire               strobe = time_d[15];
  wire               go     = write_q != read_q;

  wire step_clk;
  qam_clock_gate step_gate (.clk, .enable(rst || step), .gated(step_clk));

  always_ff @(posedge step_clk) begin
    strobed_q <= strobe;
    if (rst || found) begin
      time_q   <= {rst ? 7'd0 : 7'd96 + 7'(early_q) - 7'(late), 8'd0};
      write_q  <= '0;
      read_q   <= '0;
      second_q <= 1'b0;
    end else begin
      time_q <= time_d[14:0];
      if (strobe) write_q <= {write_q[1:0], !write_q[2]};
      if (second_q) read_q <= {read_q[1:0], !read_q[2]};
      second_q <= go && !second_q;
    end
  end

  // ---- Matched filter: each sample adds to the sums of the four symbols around it ----

  // A row of a product is x times a digit from -1 to 2, given plus one. Negation is by ones' complement.
  function automatic logic [12:0] row(input logic [12:0] x, input logic [1:0] digit);
    row = {13{digit == 2'd0}} & ~{x[12], x[12:1]} | {13{digit == 2'd2}} & {x[12], x[12:1]} | {13{digit == 2'd3}} & x;
  endfunction

  // Inverting a row's sign bit adds a constant, which is cheaper than extending the sign.
  function automatic logic [12:0] offset(input logic [12:0] x, input int width);
    offset = (x ^ 13'd1 << width - 1) & (13'd1 << width) - 13'd1;
  endfunction

  wire [7:0]  outers;
  wire [11:0] inners;
  qam_pulse_table rising (.phase(time_q[14:9]), .outer(outers[3:0]), .inner(inners[5:0]));
  qam_pulse_table falling (.phase(~time_q[14:9]), .outer(outers[7:4]), .inner(inners[11:6]));

  // Each of these is 128 too high.
  function automatic logic [7:0] outer_product(input logic signed [9:0] x, input logic [3:0] weight);
    outer_product = 8'h80 ^ ({8{weight[3]}} & 8'(x >>> 4) | {8{weight[2]}} & ~8'(x >>> 4)
                           | {8{weight[1]}} & ~8'(x >>> 3) | {8{weight[0]}} & ~8'(x >>> 2));
  endfunction

  logic [27:0] dc_q;  // for each part, with 5 fraction bits
  wire  [21:0] filtered;

  for (genvar n = 0; n < 2; n++) begin : g_filter
    wire signed [9:0]  x     = s_axis_tdata[10*n+:10];
    wire signed [12:0] twice = 13'(x) <<< 1;

    logic [8:0]  first_q;
    logic [11:0] second_sum_q, third_q, fourth_q;
    wire  [11:0] tops[2], middles[2], bottoms[2];

    for (genvar k = 0; k < 2; k++) begin : g_inner
      wire [5:0] digits = inners[6*k+:6];
      assign tops[k]    = {12{digits[5]}} & 12'(twice) | {12{digits[4]}} & 12'(x);
      assign middles[k] = 12'(offset(row(twice >>> 2, digits[3:2]), 9));
      assign bottoms[k] = 12'(offset(row(twice >>> 4, digits[1:0]), 7));
    end

    // The constants take away the rows' offsets. Every sum has to be right after one, two or three samples.
    wire [7:0] lead = outer_product(x, outers[3:0]), tail = outer_product(x, outers[7:4]);
    always_ff @(posedge step_clk) begin
      first_q      <= (strobed_q ? 9'd0 : first_q) + {{2{!lead[7]}}, lead[6:0]};
      second_sum_q <= (strobed_q ? 12'($signed(first_q)) : second_sum_q) + tops[0] + middles[0] + bottoms[0] - 12'd320;
      third_q      <= (strobed_q ? second_sum_q : third_q) + tops[1] + middles[1] + bottoms[1] - 12'd320;
      fourth_q     <= (strobed_q ? third_q : fourth_q) + {{5{!tail[7]}}, tail[6:0]};
    end

    wire signed [8:0] dc = dc_q[14*n+5+:9];
    assign filtered[11*n+:11] = fourth_q[11:1] + ~11'(dc >>> 1);
  end

  // ---- FIFO. A fast transmitter gains up to four samples in a burst on the datapath's two cycles a symbol. ----

  function automatic logic [2:0] entry(input logic [2:0] pointer);
    entry = {pointer[1] != pointer[2], pointer[0] != pointer[1], pointer[0] == pointer[2]};
  endfunction

  wire [2:0]  writing = entry(write_q), reading = entry(read_q);
  wire [21:0] words[3];

  for (genvar n = 0; n < 3; n++) begin : g_fifo
    wire         open;
    logic [21:0] word_l;
    qam_clock_gate gate (.clk, .enable(step && strobe && writing[n]), .gated(open));
    always_latch if (open) word_l = filtered;
    assign words[n] = word_l & {22{reading[n]}};
  end

  wire [21:0] symbol = words[0] | words[1] | words[2];

  // ---- Rotation and gain, after which one unit of the constellation is 64 ----

  logic [14:0]        phase_q;  // in turns
  logic signed [14:0] frequency_q;
  logic [13:0]        gain_q;   // an exponent and a mantissa
  logic signed [11:0] point_q;

  // The imaginary part is the real part after another quarter turn.
  wire [2:0] sector = phase_q[14:12] + {1'b0, second_q, 1'b0};
  wire [3:0] cosine;
  wire [5:0] sine;
  qam_circle_table circle (.angle(phase_q[11:6] ^ {6{phase_q[12]}}), .cosine, .sine);

  wire               swap   = sector[1] != sector[0];
  wire [10:0]        part_i = symbol[10:0] ^ {11{sector[2] != sector[1]}}, part_q = symbol[21:11] ^ {11{sector[2]}};
  wire signed [12:0] along  = 13'($signed(swap ? part_q : part_i)), across = 13'($signed(swap ? part_i : part_q));

  wire signed [12:0] turned = (along <<< 1) + offset(along, 11)
                            + offset(row(along >>> 1, cosine[3:2]), 10) + offset(row(along >>> 3, cosine[1:0]), 8)
                            + offset({13{sine[5]}} & across << 1 | {13{sine[4]}} & across, 12)
                            + offset(row(across >>> 1, sine[3:2]), 10) + offset(row(across >>> 3, sine[1:0]), 8)
                            - 13'(1024 + 640 + 2048 + 640 - 3);
  wire signed [12:0] coarse = gain_q[13] ? turned : gain_q[12] ? turned >>> 1 : turned >>> 2;

  function automatic logic [11:0] amplify(input logic signed [10:0] x, input logic [5:0] mantissa);
    amplify = 12'(x) + 12'd1 - 12'd1008;
    for (int k = 1; k <= 6; k++) amplify += 12'(offset({13{mantissa[6-k]}} & 13'(x >>> k), 11 - k));
  endfunction

  wire go_clk, real_clk, symbol_clk;
  wire decide = step && go && !second_q;
  qam_clock_gate go_gate (.clk, .enable(step && go), .gated(go_clk));
  qam_clock_gate real_gate (.clk, .enable(step && second_q), .gated(real_clk));
  qam_clock_gate symbol_gate (.clk, .enable(decide), .gated(symbol_clk));

  wire [10:0] limited = coarse[11:10] == {2{coarse[12]}} ? coarse[10:0] : {coarse[12], {3{!coarse[12]}}, coarse[6:0]};
  always_ff @(posedge go_clk) point_q <= amplify(limited, gain_q[11:6]);

  // ---- Sequence detection ----

  // A survivor is its last four decisions, with the newest lowest. Each has its real level above its imaginary one.
  logic [31:0]       leader_q, rival_q;
  logic signed [8:0] gap_q;               // how much worse the rival fits
  wire  [23:0]       taps_now, taps_other;  // this part of each tap and the other part, with 7 fraction bits

  // A level is two Booth digits. The tap is taken to be half a step above its bits, so inverting them negates it.
  // The result is 512 + 128 too high.
  function automatic logic [11:0] times(input logic [7:0] tap, input logic [3:0] level, input logic minus);
    logic [7:0] x, low;
    logic [9:0] high;
    x     = tap ^ {8{level[3] != minus}};
    high  = level[2] != level[1] ? {x[7], x, 1'b1} : level[3] != level[2] ? {x, 2'b10} : 10'd0;
    x     = tap ^ {8{level[1] != minus}};
    low   = level[0] ? {x[7], x[7:1]} : level[1] ? x : 8'd0;
    times = 12'({!high[9], high[8:0]}) + 12'({!low[7], low[6:0]});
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

  // The size of an error, where 16 is half of the way to the next level.
  function automatic logic [4:0] distance(input logic [6:0] error, input logic [1:0] mode);
    logic [5:0] size;
    size     = error[5:0] ^ {6{error[6]}};
    distance = mode[1] ? size[4:0] | {5{size[5]}} : mode[0] ? size[5:1] : {1'b0, size[5:2]};
  endfunction

  localparam logic [127:0] SQUARES = {8'd124, 8'd108, 8'd94, 8'd81, 8'd69, 8'd57, 8'd47, 8'd38,
                                      8'd30, 8'd22, 8'd16, 8'd11, 8'd7, 8'd3, 8'd1, 8'd0};

  // The last tap is small, so both survivors take the leader's word for it. Echoes are negated as they are made.
  wire [11:0] common = point_q + times(taps_now[23:16], leader_q[23:20], 1'b1)
                     + times(taps_other[23:16], leader_q[19:16], !second_q) + 12'(4 - 6 * 640);

  wire [5:0] index        = 6'(63 - FIRST) - count_q[5:0];
  wire       training_bit = PREAMBLE[index];

  wire  [7:0]  levels;
  wire  [13:0] errors, costs;
  wire  [19:0] cleans;
  logic [7:0]  real_levels_q;
  logic [13:0] real_errors_q;

  wire [7:0] diagonal;
  wire       header_bit;

  for (genvar n = 0; n < 2; n++) begin : g_survivor
    wire [15:0] past  = n == 0 ? leader_q[15:0] : rival_q[15:0];
    wire [11:0] clean = common
                      + times(taps_now[7:0], past[7:4], 1'b1) + times(taps_other[7:0], past[3:0], !second_q)
                      + times(taps_now[15:8], past[15:12], 1'b1) + times(taps_other[15:8], past[11:8], !second_q);
    wire        minus = locked ? (second_q ? clean[11] : header_bit) : training_bit;
    wire [3:0]  level = n == 1 || in_payload ? nearest(clean[11:2], mode_q) : {minus, !minus, 2'b10};
    wire [6:0]  error = residue(clean[11:2], level);
    wire [4:0]  away  = distance(error, mode_q);

    assign cleans[10*n+:10] = clean[11:2];
    assign levels[4*n+:4]   = level;
    assign errors[7*n+:7]   = error;
    assign costs[7*n+:7]    = SQUARES[{away[4:1], 3'd0}+:7];
  end

  // Before the payload there is no rival, so its register keeps the leader's real part for the header's decisions.
  assign diagonal   = {real_errors_q[13], real_errors_q[13:7]} + {cleans[9], cleans[9:3]};
  assign header_bit = diagonal[7];

  always_ff @(posedge real_clk) begin
    real_levels_q <= levels;
    real_errors_q <= {in_payload ? errors[13:7] : cleans[9:3], errors[6:0]};
  end

  // A rival whose last two decisions are the leader's can never overtake it.
  wire       contest  = in_payload && state_q[0] && rival_q[15:0] != leader_q[15:0];
  wire [9:0] lead     = 10'(gap_q) + 10'(costs[13:7]) - 10'(costs[6:0]);
  wire       overtake = contest && lead[9];
  wire [8:0] behind   = lead[8:0] ^ {9{lead[9]}};

  wire [31:0]       winner  = overtake ? rival_q : leader_q;
  wire [23:0]       loser   = overtake ? leader_q[23:0] : rival_q[23:0];
  wire signed [3:0] ideal_q = overtake ? levels[7:4] : levels[3:0];
  wire signed [3:0] ideal_i = !in_payload ? ideal_q : overtake ? real_levels_q[7:4] : real_levels_q[3:0];
  wire [6:0]        error_i = overtake ? real_errors_q[13:7] : real_errors_q[6:0];
  wire [6:0]        error_q = overtake ? errors[13:7] : errors[6:0];

  // The winner's second choice moves one axis to the level on the error's side, if there is one.
  function automatic logic [4:0] neighbour(input logic signed [3:0] level, input logic down, input logic [1:0] mode);
    neighbour = 5'(level) + (mode[1] ? {{3{down}}, 2'b10} : mode[0] ? {{2{down}}, 3'b100} : {down, 4'b1000});
  endfunction

  wire [4:0] next_i  = neighbour(ideal_i, error_i[6], mode_q), next_q = neighbour(ideal_q, error_q[6], mode_q);
  wire [3:0] doubt_i = next_i[4] == next_i[3] ? 4'(distance(error_i, mode_q)) : 4'd0;
  wire [3:0] doubt_q = next_q[4] == next_q[3] ? 4'(distance(error_q, mode_q)) : 4'd0;
  wire       moves_i = doubt_i > doubt_q;
  wire [3:0] doubt   = moves_i ? doubt_i : doubt_q;
  wire [6:0] detour  = {~doubt, 3'b100};
  wire       stays   = contest && behind < 9'(detour);
  wire [7:0] runner  = {in_payload && moves_i ? next_i[3:0] : ideal_i,
                        in_payload && !moves_i && doubt_q != 4'd0 ? next_q[3:0] : ideal_q};
  wire [7:0] beaten  = overtake ? {real_levels_q[3:0], levels[3:0]} : {real_levels_q[7:4], levels[7:4]};

  logic [6:0] error_i_q, error_q_q;

  always_ff @(posedge symbol_clk) begin
    leader_q  <= {winner[23:0], ideal_i, ideal_q};
    rival_q   <= stays ? {loser, beaten} : {winner[23:0], runner};
    error_i_q <= error_i;
    error_q_q <= error_q;
  end

  always_ff @(posedge go_clk) gap_q <= second_q ? lead[8:0] : {2'b00, stays ? behind[6:0] : detour};

  // ---- The loops, which learn from one symbol while the next is detected ----

  // An error, with the half step that its bits lack, times 0, 1 or 2 as the level is 1, 2 to 3, or more.
  function automatic logic [8:0] weigh(input logic [6:0] error, input logic [3:0] level, input logic minus);
    logic [6:0] x;
    logic       large_level, unit_level;
    x           = error ^ {7{level[3] != minus}};
    large_level = level[3] ? !level[2] || level[1:0] == 2'd0 : level[2];
    unit_level  = level[2:0] == {level[3], level[3], 1'b1};
    weigh       = large_level ? {x, 2'b10} : unit_level ? 9'd0 : {x[6], x, 1'b1};
  endfunction

  wire [6:0] error_now = second_q ? error_i_q : error_q_q, error_other = second_q ? error_q_q : error_i_q;
  wire [3:0] level_now = second_q ? leader_q[7:4] : leader_q[3:0];

  wire signed [8:0] phase_error  = weigh(error_other, level_now, !second_q);
  wire signed [8:0] radial_error = weigh(error_now, level_now, 1'b0);

  // The lowest bit of these steps rounds them.
  wire signed [11:0] frequency_step = $signed({phase_error, 3'b000}) >>> frequency_shift;
  wire signed [10:0] phase_step     = $signed({phase_error, 2'b00}) >>> phase_shift;
  wire signed [9:0]  radial_step    = $signed({radial_error, 1'b0}) >>> gain_shift;
  wire signed [9:0]  advance        = second_q ? frequency_q[14:5] : 10'd0;

  wire phase_clk;
  qam_clock_gate phase_gate (.clk, .enable(start || step && go && started), .gated(phase_clk));

  always_ff @(posedge phase_clk) begin
    if (rst || found) begin
      phase_q     <= {rst ? 3'd0 : octant_q, 12'd0};
      frequency_q <= '0;
    end else begin
      phase_q     <= phase_q + 15'(phase_step) + 15'(advance);
      frequency_q <= frequency_q + 15'(frequency_step >>> 1) + 15'(frequency_step[0]);
    end
  end

  // Without decisions, the gain follows the envelope.
  wire [6:0]         extent    = point_q[10:4] ^ {7{point_q[11]}};
  wire signed [6:0]  excess    = {1'b0, extent[5:0] | {6{extent[6]}}} - 7'd20;
  wire signed [11:0] gain_step = tracking ? 12'(radial_step) : {excess, 5'b11111};
  wire [14:0]        gain_d    = {1'b0, gain_q} + ~15'(gain_step >>> 1) + 15'(!gain_step[0]);

  wire gain_clk;
  qam_clock_gate gain_gate (.clk, .enable(!warm_q || step && go && !gain_d[14] && !(&gain_d[13:12])), .gated(gain_clk));
  always_ff @(posedge gain_clk) gain_q <= warm_q ? gain_d[13:0] : 14'h1000;

  // Timing nulls the precursor, which the echo leaves almost alone.
  wire signed [10:0] drift_step = $signed({timing_error_q, 2'b00}) >>> drift_shift;

  wire timing_clk, drift_clk;
  qam_clock_gate timing_gate (.clk, .enable(!tracking || step && go), .gated(timing_clk));
  qam_clock_gate drift_gate (.clk, .enable(!tracking || step && go && drift_shift != 2'd3), .gated(drift_clk));
  always_ff @(posedge timing_clk) timing_error_q <= tracking ? weigh(error_now, levels[3:0], 1'b0) : 9'd0;
  always_ff @(posedge drift_clk) drift_q <= tracking ? drift_q + 14'(drift_step) : 14'd0;

  // The DC offset lies before the rotation and the gain, so its error is turned back, to the nearest quarter turn,
  // and divided by the gain's exponent.
  wire [1:0]         quadrant = phase_q[14:13] + 2'(phase_q[12]);
  wire [6:0]         dc_error = (quadrant[0] ? error_other : error_now) ^ {7{quadrant[1] != (quadrant[0] && second_q)}};
  wire signed [12:0] dc_step  = $signed({dc_error, 6'b100000}) >>> 3'(dc_shift + gain_q[13:12]);
  wire [13:0]        dc_now   = second_q ? dc_q[13:0] : dc_q[27:14];
  wire [13:0]        dc_d     = tracking ? dc_now + 14'(dc_step >>> 1) + 14'(dc_step[0]) : 14'd0;

  always_ff @(posedge real_clk) dc_q[13:0] <= dc_d;
  always_ff @(posedge symbol_clk) dc_q[27:14] <= dc_d;

  // The product of an error and the conjugate of a symbol's signs is made of its sum and its difference.
  wire signed [7:0]  sum             = {error_i_q[6], error_i_q} + {error_q_q[6], error_q_q} + 8'd1;
  wire signed [7:0]  difference      = {error_q_q[6], error_q_q} - {error_i_q[6], error_i_q};
  wire signed [10:0] sum_step        = $signed({sum, 3'b000}) >>> echo_shift;
  wire signed [10:0] difference_step = $signed({difference, 3'b000}) >>> echo_shift;

  // The two parts of a tap change places in each cycle, and pass one adder.
  for (genvar n = 0; n < 3; n++) begin : g_tap
    localparam int WIDTH = n < 2 ? 13 : 12, FRACTION = n < 2 ? 5 : 6;

    logic signed [WIDTH-1:0] now_q, other_q;
    wire                     sign_i = leader_q[8*n+15], sign_q = leader_q[8*n+11];
    wire                     minus  = second_q ? sign_q : sign_i;
    wire signed [10:0]       change = ((sign_i == sign_q) == second_q ? sum_step : difference_step) ^ {11{minus}};

    assign taps_now[8*n+:8]   = 8'(now_q >>> FRACTION);
    assign taps_other[8*n+:8] = 8'(other_q >>> FRACTION);

    always_ff @(posedge go_clk) begin
      now_q   <= other_q;
      other_q <= tracking ? now_q + WIDTH'(change) + WIDTH'(minus) : '0;
    end
  end

  // ---- Framing ----

  logic [1:0]  misses_q;     // training symbols with the wrong sign
  logic [1:0]  station_q;
  logic [3:0]  flight_q;     // which of the leader's decisions are payload
  logic [1:0]  spare_q;      // pairs of bits after the last whole byte
  logic [11:0] bits_q;

  function automatic logic [2:0] gray(input logic [2:0] level);
    gray = level ^ level >> 1;
  endfunction

  wire        miss        = tracking && header_bit != training_bit;
  wire [1:0]  pairs       = {mode_q != 2'd0, !mode_q[0] || mode_q[1]};
  wire [10:0] remaining_d = 11'(remaining_q) - 11'(pairs);
  wire [2:0]  code_i      = gray(winner[31:29]), code_q = gray(winner[27:25]);
  wire [2:0]  spare_d     = 3'(spare_q) + 3'(pairs);
  wire        last        = flight_q[3] && !flight_q[2];

  wire frame_clk, header_clk, length_clk, bits_clk;
  qam_clock_gate frame_gate (.clk, .enable(start || decide), .gated(frame_clk));
  qam_clock_gate header_gate (.clk, .enable(decide && state_q == HEADER), .gated(header_clk));
  qam_clock_gate length_gate (.clk, .enable(decide && locked), .gated(length_clk));
  qam_clock_gate bits_gate (.clk, .enable(decide && flight_q[3]), .gated(bits_clk));

  always_ff @(posedge frame_clk) begin
    warm_q   <= !rst && (warm_q || &count_q[4:3]);
    flight_q <= rst ? 4'd0 : {flight_q[2:0], state_q == PAYLOAD};
    spare_q  <= flight_q[3] ? spare_d[1:0] : 2'd0;
    if (rst || found) begin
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
        default: if (last) state_q <= SEARCH;
      endcase
    end
  end

  always_ff @(posedge header_clk) {mode_q, station_q} <= {mode_q[0], station_q, remaining_q[9]};
  always_ff @(posedge length_clk) remaining_q <= in_payload ? remaining_d[9:0] : {remaining_q[8:2], header_bit, 2'b11};

  always_ff @(posedge bits_clk) begin
    bits_q <= mode_q[1] ? {bits_q[5:0], code_i, code_q}
            : {bits_q[5:2], mode_q[0] ? {bits_q[3:0], code_i[2:1], code_q[2:1]} : {bits_q[5:0], code_i[2], code_q[2]}};
  end

  // These hold while a byte waits, because everything stands still.
  assign m_axis_tdata = spare_q[1] ? bits_q[11:4] : spare_q[0] ? bits_q[9:2] : bits_q[7:0];
  assign m_axis_tuser = {mode_q, station_q};
  assign m_axis_tlast = !in_payload;

  always_ff @(posedge clk) m_axis_tvalid <= !rst && (!s_axis_tready || decide && flight_q[3] && spare_d[2]);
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
// give the least error in each phase, with 32 for the pulse's peak.
module qam_pulse_table (
  input  logic [5:0] phase,
  output logic [3:0] outer,  // one-hot: 1, -1, -2 or -4
  output logic [5:0] inner   // the weight plus 5, whose pairs of bits are radix-4 digits from -1 to 2
);
  localparam logic [447:0] OUTER = {
      7'd1,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd1,   7'd1,   7'd1,   7'd1,   7'd0,
      7'd0,   7'd1,   7'd1,   7'd1,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,
      7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,   7'd0,  -7'd1,  -7'd2,  -7'd1,  -7'd1,  -7'd1,
     -7'd1,  -7'd1,  -7'd1,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd2,  -7'd2,  -7'd4,  -7'd4,  -7'd4,
     -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,  -7'd4,
     -7'd4,  -7'd4,  -7'd4,  -7'd4
  };
  localparam logic [447:0] INNER = {
     -7'd2,  -7'd3,  -7'd3,  -7'd3,  -7'd3,  -7'd2,  -7'd2,   7'd0,   7'd0,   7'd1,   7'd2,   7'd0,
      7'd1,   7'd3,   7'd3,   7'd4,   7'd4,   7'd5,   7'd5,   7'd6,   7'd7,   7'd7,   7'd8,   7'd9,
     7'd10,  7'd10,  7'd11,  7'd12,  7'd13,  7'd14,  7'd15,  7'd16,  7'd15,  7'd17,  7'd18,  7'd19,
     7'd20,  7'd19,  7'd21,  7'd22,  7'd24,  7'd23,  7'd23,  7'd25,  7'd25,  7'd25,  7'd27,  7'd26,
     7'd29,  7'd28,  7'd30,  7'd30,  7'd30,  7'd31,  7'd31,  7'd30,  7'd31,  7'd32,  7'd33,  7'd32,
     7'd32,  7'd32,  7'd32,  7'd33
  };

  wire [64*16-1:0] entries;
  for (genvar n = 0; n < 64; n++) begin : g_entry
    localparam logic signed [6:0] WEIGHT = OUTER[7*(63-n)+:7];
    assign entries[16*n+:16] = {6'd0, WEIGHT == 1, WEIGHT == -1, WEIGHT == -2, WEIGHT == -4, INNER[7*(63-n)+:6] + 6'd5};
  end
  assign {outer, inner} = entries[{phase, 4'd0}+:10];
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
