// A matched filter feeds a sign correlator, which finds the start of the preamble, and a chain of interpolator,
// gain, DC removal, CORDIC and a sequence detector with two survivors. The better survivor drives all five loops,
// which train on the rest of the preamble and narrow as they go. The pipeline moves one place for each sample taken.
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
  localparam int          SYNC = 24, TRAINING = 64 - SYNC, START = TRAINING + 12;
  localparam logic [2:0]  SEARCH = 3'd0, TRAIN = 3'd1, HEADER = 3'd2, PAYLOAD = 3'd4, DRAIN = 3'd5;
  localparam logic [1:0]  QPSK = 2'd0, QAM16 = 2'd1;

  logic [2:0] state_q;
  logic [7:0] count_q;  // symbols since the sync word, up to 255
  logic [1:0] mode_q;

  wire in_payload = state_q == PAYLOAD || state_q == DRAIN;

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;
  wire step = s_axis_tvalid && s_axis_tready;

  // ---- Matched filter: 1 -2 -3 16 32 16 -3 -2 1, over 32 ----

  logic [79:0] line_i_q, line_q_q;
  logic [43:0] filtered_i_q, filtered_q_q;  // the last four, with the newest lowest

  function automatic logic [10:0] matched(input logic [89:0] x);
    logic signed [15:0] sum;
    sum = 16'sd32 * $signed(x[49:40]) + 16'sd32
        + 16'sd16 * ($signed(x[39:30]) + $signed(x[59:50]))
        - 16'sd3 * ($signed(x[29:20]) + $signed(x[69:60]))
        - 16'sd2 * ($signed(x[19:10]) + $signed(x[79:70]))
        + $signed(x[9:0]) + $signed(x[89:80]);
    matched = sum[15:5];
  endfunction

  always_ff @(posedge clk) begin
    if (rst) begin
      line_i_q     <= '0;
      line_q_q     <= '0;
      filtered_i_q <= '0;
      filtered_q_q <= '0;
    end else if (step) begin
      line_i_q     <= {line_i_q[69:0], s_axis_tdata[9:0]};
      line_q_q     <= {line_q_q[69:0], s_axis_tdata[19:10]};
      filtered_i_q <= {filtered_i_q[32:0], matched({line_i_q, s_axis_tdata[9:0]})};
      filtered_q_q <= {filtered_q_q[32:0], matched({line_q_q, s_axis_tdata[19:10]})};
    end
  end

  // ---- Detection, on signs alone, so that it needs no gain ----

  // Every second sign is in `even`, and the two registers swap with each sample.
  logic [SYNC-1:0]   even_i_q, even_q_q;
  logic [SYNC-2:0]   odd_i_q, odd_q_q;
  logic signed [5:0] match_i_q, match_q_q;
  logic [5:0]        peak_q, early_q, best_q;
  logic [2:0]        octant_q;

  // Half of the correlation with the sync word.
  function automatic logic [5:0] correlate(input logic [SYNC-1:0] signs);
    logic [31:0] n;
    n = 32'(signs ^ PREAMBLE[63-:SYNC]);
    n = (n & 32'h55555555) + (n >> 1 & 32'h55555555);
    n = (n & 32'h33333333) + (n >> 2 & 32'h33333333);
    n = (n & 32'h07070707) + (n >> 4 & 32'h07070707);
    correlate = 6'(SYNC / 2) - n[5:0] - n[13:8] - n[21:16] - n[29:24];
  endfunction

  wire [SYNC-1:0] signs_i = {odd_i_q, filtered_i_q[10]};
  wire [SYNC-1:0] signs_q = {odd_q_q, filtered_q_q[10]};
  wire [5:0]      size_i  = match_i_q < 0 ? -match_i_q : match_i_q;
  wire [5:0]      size_q  = match_q_q < 0 ? -match_q_q : match_q_q;
  wire [5:0]      late    = size_i > size_q ? 6'd2 * size_i + size_q : 6'd2 * size_q + size_i;

  // The angle of the correlation, less the preamble's own 45 degrees.
  logic [2:0] octant;
  always @* begin
    if (size_i > 6'd2 * size_q) octant = match_i_q < 0 ? 3'd3 : 3'd7;
    else if (size_q > 6'd2 * size_i) octant = match_q_q < 0 ? 3'd5 : 3'd1;
    else if (match_i_q < 0) octant = match_q_q < 0 ? 3'd4 : 3'd2;
    else octant = match_q_q < 0 ? 3'd6 : 3'd0;
  end

  // The threshold is low. Training rejects false peaks, and a higher peak starts it again.
  // Just after a peak the bar is higher, because signs can make the echo look as strong as the signal.
  wire [5:0] bar = state_q == SEARCH ? 6'd16 : count_q < 8'd2 ? best_q + 6'd6 : best_q;
  wire found = peak_q > late && peak_q > bar && (state_q == SEARCH || state_q == TRAIN);

  always_ff @(posedge clk) begin
    if (rst) begin
      even_i_q  <= '0;
      even_q_q  <= '0;
      odd_i_q   <= '0;
      odd_q_q   <= '0;
      match_i_q <= '0;
      match_q_q <= '0;
      peak_q    <= '0;
    end else if (step) begin
      even_i_q  <= signs_i;
      even_q_q  <= signs_q;
      odd_i_q   <= even_i_q[SYNC-2:0];
      odd_q_q   <= even_q_q[SYNC-2:0];
      match_i_q <= correlate(signs_i);
      match_q_q <= correlate(signs_q);
      peak_q    <= late;
      early_q   <= peak_q;
      octant_q  <= octant;
      if (found) best_q <= peak_q;
    end
  end

  // ---- Loop gains, as right shifts, tuned by simulation. A drift shift of 5 stops that loop. ----

  logic [3:0]  drift_shift, phase_shift, frequency_shift, gain_shift, timing_shift, echo_shift, dc_shift;
  logic [27:0] shifts;
  assign {drift_shift, phase_shift, frequency_shift, gain_shift, timing_shift, echo_shift, dc_shift} = shifts;

  always @* begin
    if (count_q < 8'd2) shifts = 28'h5062000;
    else if (count_q < 8'd10) shifts = 28'h5042212;
    else if (count_q < 8'd18) shifts = 28'h5153111;
    else if (count_q < 8'd38) shifts = 28'h5153221;
    else if (!in_payload) shifts = 28'h4164222;
    else if (mode_q == QPSK) shifts = count_q[7] ? 28'h42A7444 : 28'h4285332;
    else if (mode_q == QAM16) shifts = count_q[7] ? 28'h4194338 : 28'h3274233;
    else shifts = count_q < 8'd80 ? 28'h2163134 : &count_q ? 28'h4193235 : count_q[7] ? 28'h3183234 : 28'h2173133;
  end

  // Until the phase is nearly right, errors say nothing about the rest of the channel.
  wire tracking = state_q != SEARCH && count_q >= 8'd2;

  // ---- Symbol timing ----

  logic [15:0]        position_q;  // samples to the next symbol, with 14 fraction bits
  logic signed [14:0] nudge_q;
  logic signed [13:0] drift_q;     // samples a symbol, with 20 fraction bits
  logic signed [10:0] symbol_i_q, symbol_q_q;
  logic               symbol_valid_q;

  // Piecewise parabolic, between the middle two of four samples.
  function automatic logic [10:0] interpolate(input logic [43:0] x, input logic [4:0] fraction);
    logic signed [6:0]  mu;
    logic signed [12:0] curve;
    logic signed [10:0] bend;
    logic signed [11:0] slope;
    mu    = {1'b0, fraction, 1'b1};
    curve = $signed(x[10:0]) - $signed(x[21:11]) - $signed(x[32:22]) + $signed(x[43:33]);
    bend  = 11'((curve >>> 2) + (curve >>> 3));
    slope = $signed(x[21:11]) - $signed(x[32:22]) - 12'(17'($signed(bend[10:1]) * $signed({2'b00, ~fraction[4:1], 1'b1})) >>> 4);
    interpolate = x[32:22] + 11'(17'(slope * mu) >> 6);
  endfunction

  wire strobe = position_q[15:14] == 2'd0;
  wire signed [15:0] correction = nudge_q + (drift_q >>> 6);

  always_ff @(posedge clk) begin
    if (rst) begin
      position_q     <= '0;
      symbol_valid_q <= 1'b0;
    end else if (step) begin
      symbol_valid_q <= strobe && !found;
      if (found) position_q <= 16'd14884 + (16'(late) - 16'(early_q) << 8);
      else if (strobe) position_q <= position_q + 16'h4000 - correction;
      else position_q <= position_q - 16'h4000;
      if (strobe) begin
        symbol_i_q <= interpolate(filtered_i_q, position_q[13:9]);
        symbol_q_q <= interpolate(filtered_q_q, position_q[13:9]);
      end
    end
  end

  // ---- Gain, DC offset and rotation, after which one unit of the constellation is 32 ----

  logic [15:0]        gain_q;
  logic [19:0]        phase_q;  // in turns
  logic signed [15:0] frequency_q;
  logic signed [14:0] dc_i_q, dc_q_q;  // with 7 fraction bits
  logic signed [10:0] point_i_q, point_q_q;
  logic               point_valid_q;

  function automatic logic [10:0] amplify(input logic signed [10:0] x, input logic [8:0] gain);
    logic signed [19:0] product;
    product = x * $signed({1'b0, gain});
    amplify = product[18:17] == {2{product[19]}} ? product[18:8] : {{2{product[19]}}, {9{!product[19]}}};
  endfunction

  // atan(2 ** -n), in 1,024ths of a turn.
  localparam logic [63:0] ARCTANGENTS = {8'd1, 8'd3, 8'd5, 8'd10, 8'd20, 8'd40, 8'd76, 8'd128};

  // Turns clockwise, with a gain of 1.65.
  function automatic logic [21:0] rotate(input logic [10:0] i, input logic [10:0] q, input logic [9:0] angle);
    logic signed [10:0] x, y;
    logic [8:0]         rest;
    logic               back;
    rest = angle[8:0];
    x    = i ^ {11{angle[9] != angle[8]}};
    y    = q ^ {11{angle[9] != angle[8]}};
    for (int n = 0; n < 8; n++) begin
      back   = rest[8];
      {x, y} = {x + ($unsigned(y >>> n) ^ {11{back}}) + 11'(back),
                y + ($unsigned(x >>> n) ^ {11{!back}}) + 11'(!back)};
      rest   = rest + (9'(ARCTANGENTS[8*n+:8]) ^ {9{!back}}) + 9'(!back);
    end
    rotate = {x, y};
  endfunction

  always_ff @(posedge clk) begin
    if (rst) begin
      point_valid_q <= 1'b0;
    end else if (step) begin
      point_valid_q <= symbol_valid_q && !found;
      if (symbol_valid_q) begin
        {point_i_q, point_q_q} <= rotate(amplify(symbol_i_q, gain_q[15:7]) - 11'(dc_i_q >>> 7),
                                         amplify(symbol_q_q, gain_q[15:7]) - 11'(dc_q_q >>> 7),
                                         phase_q[19:10]);
      end
    end
  end

  // ---- Sequence detection ----

  localparam int TAPS = 3, DEPTH = 4;

  // A survivor is its last decisions, with the newest lowest. Each has its real level above its imaginary one.
  logic [8*DEPTH-1:0] leader_q, rival_q;
  logic [6:0]         gap_q;  // how much worse the rival fits
  logic [16*TAPS-1:0] taps;   // with 7 fraction bits

  // A level is two Booth digits.
  function automatic logic [11:0] times(input logic signed [7:0] x, input logic [3:0] level, input logic minus);
    logic [8:0] low, high;
    low   = (level[0] ? 9'(x) : {x & {8{level[1]}}, 1'b0}) ^ {9{level[1] != minus}};
    high  = (level[2] != level[1] ? 9'(x) : {x & {8{level[3] != level[2]}}, 1'b0}) ^ {9{level[3] != minus}};
    times = {{3{low[8]}}, low} + {high[8], high, {2{level[3] != minus}}} + 12'(level[1] != minus) + 12'(level[3] != minus);
  endfunction

  function automatic logic [23:0] echo(input logic [15:0] tap, input logic [7:0] symbol);
    echo = {times(tap[15:8], symbol[7:4], 1'b0) + times(tap[7:0], symbol[3:0], 1'b1),
            times(tap[15:8], symbol[3:0], 1'b0) + times(tap[7:0], symbol[7:4], 1'b0)};
  endfunction

  function automatic logic [3:0] nearest(input logic [10:0] x, input logic [1:0] mode);
    logic [1:0] ring;
    ring    = x[9:8] == {2{x[10]}} ? x[7:6] : {2{!x[10]}};
    nearest = {x[10], mode == QPSK ? 3'b100 : mode == QAM16 ? {ring[1], 2'b10} : {ring, 1'b1}};
  endfunction

  function automatic logic [7:0] residue(input logic signed [10:0] x, input logic signed [3:0] ideal);
    logic [5:0] whole;
    whole   = x[10:5] - 6'(ideal);
    residue = whole[4:2] == {3{whole[5]}} ? {whole[2:0], x[4:0]} : {whole[5], {7{!whole[5]}}};
  endfunction

  // The size of an error, where 32 is half of the way to the next level.
  function automatic logic [5:0] distance(input logic [7:0] error, input logic [1:0] mode);
    logic [6:0] size;
    size     = error[6:0] ^ {7{error[7]}};
    size     = mode == QPSK ? size >> 2 : mode == QAM16 ? size >> 1 : size;
    distance = size[6] ? 6'd63 : size[5:0];
  endfunction

  function automatic logic [6:0] square(input logic [4:0] size);
    square = 7'(10'(size) * (10'(size) + 10'd1) >> 3);
  endfunction

  // The last tap is small, so both survivors take the leader's word for it.
  wire [23:0] far = echo(taps[47:32], leader_q[23:16]);

  logic [15:0] levels;
  logic [31:0] errors;
  logic [23:0] distances;
  logic [15:0] costs;
  logic        header_bit;

  wire        training_bit = PREAMBLE[6'(TRAINING - 1) - count_q[5:0]];
  wire [3:0]  known        = (state_q == TRAIN ? training_bit : header_bit) ? -4'sd6 : 4'sd6;

  for (genvar n = 0; n < 2; n++) begin : g_survivor
    wire [15:0] past    = n == 0 ? leader_q[15:0] : rival_q[15:0];
    wire [23:0] first   = echo(taps[15:0], past[7:0]);
    wire [23:0] second  = echo(taps[31:16], past[15:8]);
    wire [11:0] echo_i  = first[23:12] + second[23:12] + far[23:12];
    wire [11:0] echo_q  = first[11:0] + second[11:0] + far[11:0];
    wire [10:0] clean_i = point_i_q - {echo_i[11], echo_i[11:2]};
    wire [10:0] clean_q = point_q_q - {echo_q[11], echo_q[11:2]};
    wire [3:0]  level_i = n == 1 || in_payload ? nearest(clean_i, mode_q) : known;
    wire [3:0]  level_q = n == 1 || in_payload ? nearest(clean_q, mode_q) : known;
    wire [7:0]  miss_i  = residue(clean_i, level_i), miss_q = residue(clean_q, level_q);
    wire [5:0]  away_i  = distance(miss_i, mode_q), away_q = distance(miss_q, mode_q);

    assign levels[8*n+:8]      = {level_i, level_q};
    assign errors[16*n+:16]    = {miss_i, miss_q};
    assign distances[12*n+:12] = {away_i, away_q};
    assign costs[8*n+:8]       = 8'(square(away_i[5:1])) + 8'(square(away_q[5:1]));

    if (n == 0) begin : g_header
      wire [11:0] diagonal = {clean_i[10], clean_i} + {clean_q[10], clean_q};
      assign header_bit = diagonal[11];
    end
  end

  // A rival whose last two decisions are the leader's can never overtake it.
  wire       contest  = state_q == PAYLOAD && rival_q[15:0] != leader_q[15:0];
  wire [9:0] lead     = 10'(gap_q) + 10'(costs[15:8]) - 10'(costs[7:0]);
  wire       overtake = contest && lead[9];
  wire [8:0] behind   = lead[8:0] ^ {9{lead[9]}};

  wire [8*DEPTH-1:0] winner  = overtake ? rival_q : leader_q;
  wire [8*DEPTH-1:0] loser   = overtake ? leader_q : rival_q;
  wire signed [3:0]  ideal_i = levels[8*overtake+4+:4], ideal_q = levels[8*overtake+:4];
  wire signed [7:0]  error_i = errors[16*overtake+8+:8], error_q = errors[16*overtake+:8];

  // The winner's second choice moves one axis to the level on the error's side, if there is one.
  wire [4:0] spacing = mode_q == QPSK ? 5'd8 : mode_q == QAM16 ? 5'd4 : 5'd2;
  wire [4:0] next_i  = 5'(ideal_i) + (error_i[7] ? -spacing : spacing);
  wire [4:0] next_q  = 5'(ideal_q) + (error_q[7] ? -spacing : spacing);
  wire [4:0] doubt_i = next_i[4] == next_i[3] ? distances[12*overtake+6+:5] : 5'd0;
  wire [4:0] doubt_q = next_q[4] == next_q[3] ? distances[12*overtake+:5] : 5'd0;
  wire [4:0] doubt   = doubt_i > doubt_q ? doubt_i : doubt_q;
  wire [7:0] runner  = doubt_i > doubt_q ? {next_i[3:0], ideal_q} : {ideal_i, next_q[3:0]};
  wire [6:0] detour  = {~doubt, 2'b10};
  wire       stays   = contest && behind < 9'(detour);
  wire [6:0] gap_d   = stays ? behind[6:0] : detour;

  wire learn = step && point_valid_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      leader_q <= '0;
      rival_q  <= '0;
      gap_q    <= '0;
    end else if (learn) begin
      leader_q <= {winner[8*DEPTH-9:0], ideal_i, ideal_q};
      gap_q    <= gap_d;
      if (stays) rival_q <= {loser[8*DEPTH-9:0], overtake ? levels[7:0] : levels[15:8]};
      else rival_q <= {winner[8*DEPTH-9:0], in_payload && doubt != 5'd0 ? runner : {ideal_i, ideal_q}};
    end
  end

  // ---- The loops ----

  // The product of an error and the conjugate of a symbol's signs is made of its sum and its difference.
  wire signed [8:0]  sum        = error_i + error_q;
  wire signed [8:0]  difference = error_q - error_i;
  logic signed [7:0] past_error_i_q, past_error_q_q;

  always_ff @(posedge clk) begin
    if (learn) {past_error_i_q, past_error_q_q} <= {error_i, error_q};
  end

  // Errors are weighed by half of each level, rounded towards zero, which saves a bit in every product.
  wire signed [2:0] weight_i = ideal_i[3:1] + 3'(ideal_i[3] && ideal_i[0]);
  wire signed [2:0] weight_q = ideal_q[3:1] + 3'(ideal_q[3] && ideal_q[0]);

  // Timing nulls the precursor, which the echo leaves almost alone.
  wire signed [11:0] timing_error = past_error_i_q * weight_i + past_error_q_q * weight_q;
  wire signed [11:0] phase_error  = error_q * weight_i - error_i * weight_q;
  wire signed [8:0]  radial_error = (ideal_i[3] == ideal_q[3] ? sum : difference) ^ {9{ideal_q[3]}};

  // The DC offset lies before the rotation, so its error is turned back, to the nearest quarter turn.
  wire [1:0]        quadrant   = phase_q[19:18] + 2'(phase_q[17]);
  wire signed [7:0] turned_i   = quadrant[0] ? -error_q : error_i;
  wire signed [7:0] turned_q   = quadrant[0] ? error_i : error_q;
  wire signed [7:0] dc_error_i = quadrant[1] ? -turned_i : turned_i;
  wire signed [7:0] dc_error_q = quadrant[1] ? -turned_q : turned_q;

  // Without decisions, the gain follows the envelope.
  wire               settled    = state_q != SEARCH && count_q >= 8'd4;
  wire [9:0]         extent_i   = point_i_q[9:0] ^ {10{point_i_q[10]}};
  wire [9:0]         extent_q   = point_q_q[9:0] ^ {10{point_q_q[10]}};
  wire signed [8:0]  excess     = 9'(extent_i[9:3]) + 9'(extent_q[9:3]) - 9'd46;
  wire signed [10:0] gain_error = settled ? 11'(radial_error) : 11'sd4 * excess;
  wire signed [16:0] gain_step  = 17'sd4 * (gain_error * $signed({1'b0, gain_q[15:12]})) >>> (settled ? gain_shift : 4'd0);
  wire [16:0]        gain_d     = {1'b0, gain_q} - 17'(gain_step);

  wire signed [19:0] phase_step     = 20'sd64 * phase_error >>> phase_shift;
  wire signed [19:0] frequency_step = 20'sd64 * phase_error + (20'sd1 <<< frequency_shift >>> 1) >>> frequency_shift;

  always_ff @(posedge clk) begin
    if (rst) begin
      gain_q <= 16'h5000;
    end else if (learn && !gain_d[16] && gain_d[15:13] != 3'd0) begin
      gain_q <= gain_d[15:0];
    end
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      phase_q     <= '0;
      frequency_q <= '0;
    end else if (step && found) begin
      phase_q     <= {octant_q, 17'd0};
      frequency_q <= '0;
    end else if (step && state_q != SEARCH) begin
      phase_q <= phase_q + (symbol_valid_q ? 20'(frequency_q) : 20'd0) + (point_valid_q ? phase_step : 20'd0);
      if (point_valid_q) frequency_q <= frequency_q + frequency_step[15:0];
    end
  end

  wire forget = rst || step && (found || !tracking);

  always_ff @(posedge clk) begin
    if (forget) begin
      nudge_q <= '0;
      drift_q <= '0;
      dc_i_q  <= '0;
      dc_q_q  <= '0;
    end else if (learn) begin
      nudge_q <= 15'sd8 * timing_error >>> timing_shift;
      dc_i_q  <= dc_i_q + (14'sd16 * dc_error_i >>> dc_shift);
      dc_q_q  <= dc_q_q + (14'sd16 * dc_error_q >>> dc_shift);
      drift_q <= drift_q + (drift_shift > 4'd4 ? 14'd0 : 14'(timing_error) << 4'd4 - drift_shift);
    end
  end

  wire signed [13:0] sum_step        = 14'sd16 * sum >>> echo_shift;
  wire signed [13:0] difference_step = 14'sd16 * difference >>> echo_shift;

  for (genvar n = 0; n < TAPS; n++) begin : g_tap
    localparam int WIDTH = n < 2 ? 15 : 13;

    logic signed [WIDTH-1:0] tap_i_q, tap_q_q;  // with 14 fraction bits
    wire                     minus_i = winner[8*n+7], minus_q = winner[8*n+3];
    wire signed [14:0]       step_i  = (minus_i == minus_q ? sum_step : difference_step) >>> (n < 2 ? 0 : 1);
    wire signed [14:0]       step_q  = (minus_i == minus_q ? difference_step : sum_step) >>> (n < 2 ? 0 : 1);

    assign taps[16*n+:16] = {8'(tap_i_q >>> 7), 8'(tap_q_q >>> 7)};

    always_ff @(posedge clk) begin
      if (forget) begin
        tap_i_q <= '0;
        tap_q_q <= '0;
      end else if (learn) begin
        tap_i_q <= tap_i_q + WIDTH'(step_i ^ {15{minus_q}}) + WIDTH'(minus_q);
        tap_q_q <= tap_q_q + WIDTH'(step_q ^ {15{minus_i}}) + WIDTH'(minus_i);
      end
    end
  end

  // ---- Framing ----

  logic [2:0]       misses_q;     // training symbols with the wrong sign
  logic [1:0]       station_q;
  logic [9:0]       remaining_q;  // pairs of bits to be detected, less one
  logic [DEPTH-1:0] flight_q;     // which of the leader's decisions are payload
  logic [1:0]       part_q;       // pairs of bits in the byte so far
  logic [5:0]       bits_q;

  function automatic logic [2:0] gray(input logic [3:0] level);
    gray = {level[3], level[3] ^ level[2], level[2] ^ level[1]};
  endfunction

  wire        miss        = count_q >= 8'd2 && header_bit != training_bit;
  wire [2:0]  pairs       = 3'(mode_q) + 3'd1;
  wire [10:0] remaining_d = 11'(remaining_q) - 11'(pairs);
  wire [2:0]  code_i      = gray(winner[8*DEPTH-1-:4]), code_q = gray(winner[8*DEPTH-5-:4]);
  wire [11:0] bits_d      = mode_q == QPSK  ? {4'd0, bits_q, code_i[2], code_q[2]}
                          : mode_q == QAM16 ? {2'd0, bits_q, code_i[2:1], code_q[2:1]}
                          : {bits_q, code_i, code_q};
  wire [2:0]  part_d      = part_q + pairs;
  wire        byte_done   = learn && flight_q[DEPTH-1] && part_d[2];
  wire        last        = flight_q[DEPTH-1] && !flight_q[DEPTH-2];

  always_ff @(posedge clk) begin
    if (rst) begin
      state_q  <= SEARCH;
      flight_q <= '0;
    end else if (step && found) begin
      state_q  <= TRAIN;
      count_q  <= '0;
      misses_q <= '0;
      part_q   <= '0;
    end else if (learn) begin
      if (count_q != 8'd255) count_q <= count_q + 8'd1;
      flight_q <= {flight_q[DEPTH-2:0], state_q == PAYLOAD};
      if (flight_q[DEPTH-1]) begin
        bits_q <= bits_d[5:0];
        part_q <= part_d[1:0];
      end
      case (state_q)
        TRAIN: begin
          misses_q <= misses_q + 3'(miss);
          if (miss && misses_q == 3'd2) state_q <= SEARCH;
          else if (count_q == 8'(TRAINING - 1)) state_q <= HEADER;
        end
        HEADER: begin
          {mode_q, station_q, remaining_q} <= {mode_q[0], station_q, remaining_q[9:2], header_bit, 2'b11};
          if (count_q == 8'(START - 1)) state_q <= PAYLOAD;
        end
        PAYLOAD: begin
          remaining_q <= remaining_d[9:0];
          if (remaining_d[10]) state_q <= DRAIN;
        end
        DRAIN: if (last) state_q <= SEARCH;
        default: ;
      endcase
    end
  end

  // The header's fields hold while a byte waits, because the pipeline stands still.
  assign m_axis_tuser = {mode_q, station_q};

  always_ff @(posedge clk) begin
    if (rst) m_axis_tvalid <= 1'b0;
    else if (s_axis_tready) m_axis_tvalid <= byte_done;
    if (byte_done) begin
      m_axis_tdata <= 8'(bits_d >> {part_d[1:0], 1'b0});
      m_axis_tlast <= last;
    end
  end
endmodule
