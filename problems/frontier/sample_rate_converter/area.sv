// Works modulo one multiplier: it finds the first tap's place, sums the taps, and applies the gain. Its
// rows are radix 4 and rounded to four fraction bits, and the output is read straight from its sum.
// Samples go into latches in their own clock domain. The loop has no filter, the kernel is piecewise
// linear, and a table replaces the divider. The price is long ripple carries, and thinner margins.
module sample_rate_converter (
  input  logic        s_clk,
  input  logic        s_rst,
  input  logic        s_axis_tvalid,
  input  logic [15:0] s_axis_tdata,
  input  logic        m_clk,
  input  logic        m_rst,
  input  logic        m_tick,
  output logic [15:0] m_data,
  output logic        m_locked
);
  logic        toggle;
  logic [3:0]  address;
  logic [15:0] sample;
  logic [13:0] position;
  logic        settled;
  logic [13:0] front;
  logic [7:0]  step;

  src_history history (
    .clk(s_clk), .rst(s_rst), .valid(s_axis_tvalid), .data(s_axis_tdata), .toggle, .address, .sample
  );
  src_loop loop (.clk(m_clk), .rst(m_rst), .toggle, .position, .settled);
  src_frame frame (.clk(m_clk), .tick(m_tick), .position, .settled, .front, .step, .locked_q(m_locked));
  src_filter filter (
    .clk(m_clk), .tick(m_tick), .locked(m_locked), .front, .step, .address_q(address), .sample, .data(m_data)
  );
endmodule

// A ripple-carry adder.
module src_add #(
  parameter int WIDTH = 8
) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry_in,
  output logic [WIDTH-1:0] sum
);
  wire [WIDTH-1:0] differ = a ^ b;
  wire [WIDTH-1:0] carry;

  assign carry = WIDTH'({differ & carry | ~differ & a, carry_in});
  assign sum   = differ ^ carry;
endmodule

// The last 16 samples. In lock, the loop keeps every tap with a weight clear of the word being written.
module src_history (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic [15:0] data,
  output logic        toggle,
  input  logic [3:0]  address,
  output logic [15:0] sample
);
  logic [3:0] slot_q;

  always_ff @(posedge clk) begin
    slot_q <= rst ? 4'd0 : slot_q + 4'(valid);
  end

  assign toggle = slot_q[0];

  for (genvar i = 0; i < 16; i++) begin : word
    logic [15:0] stored;
    wire  [15:0] selected = address == i ? stored : 16'd0;
    wire  [15:0] so_far;
    wire         closed = clk || !(valid && slot_q == i);

    always_latch begin
      if (!closed) stored = data;
    end

    if (i == 0) assign so_far = selected;
    else assign so_far = word[i-1].so_far | selected;
  end

  assign sample = word[15].so_far;
endmodule

// A type-2 loop that narrows in six gears, which are tuned by numerical search. It sees each arrival three
// cycles late and aims a quarter of a sample low, so `position` never passes a sample that may still be to come.
module src_loop (
  input  logic        clk,
  input  logic        rst,
  input  logic        toggle,
  output logic [13:0] position,  // in samples, with 10 fraction bits
  output logic        settled
);
  logic [4:0]  sync_q;
  logic [3:0]  newest_q;  // the number of the last sample
  logic [6:0]  age_q;     // samples since the search began
  logic [21:0] phase_q;   // 18 fraction bits
  logic [19:0] rate_q;    // in samples a cycle, times 2^23

  wire       arrival = sync_q[4] == newest_q[0];
  wire [7:0] error   = {newest_q[1:0], 6'b110000} - phase_q[19:12];  // 6 fraction bits

  assign position = phase_q[21:8];
  assign settled  = &age_q[6:3];

  // Each gear is active for the cycle of an arrival. From the third on, the error is less than a sample.
  wire [5:0] gear = {6{arrival}} & {
    &age_q,
    settled && !(&age_q),
    age_q[6:3] == 4'd13 || age_q[6:3] == 4'd14,
    age_q[6] && age_q[5:3] < 3'd5,
    !age_q[6] && age_q[5:3] >= 3'd3,
    age_q[6:3] < 4'd3
  };
  wire [15:0] wide   = {{8{error[7]}}, error};
  wire [15:0] narrow = {{9{error[6]}}, error[6:0]};
  wire [15:0] nudge  = {16{gear[0]}} & wide << 7 | {16{gear[1]}} & wide << 6 | {16{gear[2]}} & narrow << 5
                     | {16{gear[3]}} & narrow << 4 | {16{gear[4]}} & narrow << 2 | {16{gear[5]}} & narrow;
  wire [15:0] pull   = {16{gear[0]}} & wide << 8 | {16{gear[1]}} & wide << 6 | {16{gear[2]}} & narrow << 4
                     | {16{gear[3]}} & narrow << 3 | {16{gear[4]}} & narrow << 2 | {16{gear[5]}} & narrow;

  logic [15:0] advance;
  logic [21:0] phase_d;
  logic [19:0] rate_d;

  src_add #(16) add_nudge (.a({4'd0, rate_q[19:8]}), .b(nudge), .carry_in(1'b0), .sum(advance));
  src_add #(22) add_phase (
    .a(phase_q), .b({{3{advance[15]}}, advance, rate_q[7:5]}), .carry_in(1'b0), .sum(phase_d)
  );
  src_add #(20) add_rate (.a(rate_q), .b({{4{pull[15]}}, pull}), .carry_in(1'b0), .sum(rate_d));

  // Between arrivals the error falls from 1 to 0. A pause or a change takes it below -1, or up to 2.
  wire lost = settled && error[7:6] == 2'b10;

  always_ff @(posedge clk) begin
    sync_q   <= {sync_q[3:0], toggle};
    newest_q <= rst ? 4'd15 : newest_q + 4'(arrival);
    age_q    <= rst || lost ? 7'd0 : age_q + 7'(arrival && !(&age_q));

    // The search begins at a sample, from the middle of the range.
    if (age_q == 7'd0) begin
      phase_q <= {newest_q, 2'b11, 16'd0};
      rate_q  <= 20'h70000;
    end else begin
      phase_q <= phase_d;
      rate_q  <= rate_d;
    end
  end
endmodule

// Once the loop has settled, this measures the input samples from one tick to the next, and keeps that ratio.
module src_frame (
  input  logic        clk,
  input  logic        tick,
  input  logic [13:0] position,
  input  logic        settled,
  output logic [13:0] front,    // the position at the next tick
  output logic [7:0]  step,     // 128 / ratio, or 128 where no tone can alias
  output logic        locked_q
);
  logic       started_q;
  logic       measured_q;
  logic [8:0] ratio_q;  // 7 fraction bits, and one LSB low
  logic       measuring;

  always_latch begin
    if (!clk) measuring = !measured_q && tick;
  end

  wire ratio_clk = clk & measuring;

  src_add #(11) add_ratio (.a(position[13:3]), .b({2'd0, ratio_q}), .carry_in(1'b0), .sum(front[13:3]));
  assign front[2:0] = position[2:0];

  always_ff @(posedge ratio_clk) begin
    ratio_q <= started_q ? front[11:3] : ~position[11:3];
  end

  always_ff @(posedge clk) begin
    started_q  <= settled && (started_q || tick);
    measured_q <= settled && (measured_q || tick && started_q);
    locked_q   <= settled && (locked_q || tick && measured_q);
  end

  // A table for the ratios from 1.41 to 2. Its steps are from 91 down to 64.
  function automatic logic [128*8-1:0] reciprocals(input int least);
    for (int i = 0; i < 128; i++) reciprocals[8*i+:8] = i < least ? 8'd128 : 8'((32768 / (i + 129) + 1) / 2);
  endfunction

  wire [128*8-1:0] steps = reciprocals(52);

  assign step = ratio_q[8] ? 8'd64 : ratio_q[7] ? steps[8*ratio_q[6:0]+:8] : 8'd128;
endmodule

// At a tick, the multiplier finds the place in the kernel of the tap P - 5 samples behind the front. The place
// then falls by a step in each cycle. It turns negative after the newest sample, just in time for the gain.
module src_filter (
  input  logic        clk,
  input  logic        tick,
  input  logic        locked,
  input  logic [13:0] front,
  input  logic [7:0]  step,
  output logic [3:0]  address_q,
  input  logic [15:0] sample,
  output logic [15:0] data
);
  localparam logic [12:0] NO_WEIGHT = 13'haaa;  // the offset that turns the digits 0 to 3 into -1 to 2
  localparam logic [21:0] ROUNDING  = 22'd3;    // makes every constant from -16 to 15 exact, at every step and place

  logic [4:0]  count_q;   // P - 5 at a tick
  logic        start_q;
  logic [14:0] place_q;   // from the kernel's leading end, in 1 / 1024 of its period
  logic [12:0] factor_q;  // 12 fraction bits, plus NO_WEIGHT
  logic        scaling_q;
  logic [21:0] sum_q;     // 4 fraction bits
  logic        overflow_q;
  logic        negative_q;

  logic [11:0] next_place;
  logic [12:0] weight;
  logic [21:0] sum_d;

  wire        past   = !locked || &place_q[14:13];
  wire [18:0] signal = tick ? {1'b0, count_q, front[9:0], 3'd0} : scaling_q ? sum_q[20:2] : {sample, 3'd0};

  src_add #(12) subtract_step (.a(place_q[14:3]), .b(~{4'd0, step}), .carry_in(1'b1), .sum(next_place));
  src_kernel kernel (.place(place_q[12:0]), .weight);
  src_mac mac (.signal, .factor(factor_q), .addend(scaling_q ? ROUNDING : sum_q), .sum(sum_d));

  always_ff @(posedge clk) begin
    count_q    <= tick ? -5'd4 : count_q + 5'd1;
    address_q  <= tick ? front[13:10] - count_q[3:0] - 4'd2 : address_q + 4'd1;
    start_q    <= tick;
    place_q    <= start_q ? sum_q[18:4] : {next_place, place_q[2:0]};
    scaling_q  <= past || start_q;
    sum_q      <= sum_d;
    overflow_q <= sum_q[21] != sum_q[20];
    negative_q <= sum_q[21];

    if (past && !start_q) begin
      factor_q <= {step, 5'd0} + NO_WEIGHT;
    end else if (start_q || place_q[14:13] != 2'd0) begin
      factor_q <= NO_WEIGHT;
    end else begin
      factor_q <= weight;
    end
  end

  // The gain was applied to half the sum.
  wire clipped = overflow_q || sum_q[19] != sum_q[18];

  assign data = !locked ? 16'd0 : clipped ? {negative_q, {15{!negative_q}}} : sum_q[18:3];
endmodule

// Adds signal * factor. Each row is rounded to the sum's LSB, by the carry into its adder.
module src_mac (
  input  logic [18:0] signal,  // 3 fraction bits
  input  logic [12:0] factor,  // one binary digit below six digits from -1 to 2
  input  logic [21:0] addend,
  output logic [21:0] sum
);
  wire [8:0]  lowest = factor[0] ? signal[18:10] : 9'd0;
  wire [21:0] once   = {signal[18], signal, 2'd0};

  for (genvar i = 0; i < 6; i++) begin : row
    localparam int WIDTH = i == 5 ? 20 : 11 + 2 * i;

    wire        [1:0]       digit    = factor[2*i+1+:2];
    wire signed [21:0]      multiple = {22{digit == 2'd0}} & ~once | {22{digit == 2'd2}} & once
                                     | {22{digit == 2'd3}} & once << 1;
    wire signed [21:0]      kept     = multiple >>> 12 - 2 * i;
    wire        [WIDTH-1:0] below;
    wire signed [WIDTH-1:0] total;

    if (i == 0) assign below = WIDTH'($signed(lowest[8:1]));
    else assign below = WIDTH'(row[i-1].total);

    src_add #(WIDTH) add (.a(below), .b(kept[WIDTH-1:0]), .carry_in(multiple[11-2*i]), .sum(total));
  end

  src_add #(22) accumulate (.a(addend), .b(22'(row[5].total)), .carry_in(lowest[0]), .sum);
endmodule

// A minimax design, 8 periods long, with a delay of 1.5 periods. Each entry has the value at the middle of
// 1 / 16 period, and the slope on each side. The last bits are tuned against the rounding below.
module src_kernel (
  input  logic [12:0] place,
  output logic [12:0] weight  // 12 fraction bits, plus the digits' offset
);
  // The value at the middle, then the slopes to its left and right, per 16 places.
  localparam logic [128*29-1:0] TABLE = {
        13'd7,    8'd1,    8'd2,      13'd17,    8'd3,    8'd4,      13'd34,    8'd5,    8'd6,
       13'd59,    8'd7,    8'd7,      13'd91,    8'd9,   8'd10,     13'd135,   8'd12,   8'd14,
      13'd194,   8'd16,   8'd16,     13'd266,   8'd19,   8'd22,     13'd357,   8'd24,   8'd25,
      13'd463,   8'd28,   8'd31,     13'd589,   8'd32,   8'd36,     13'd735,   8'd37,   8'd40,
      13'd900,   8'd43,   8'd45,    13'd1084,   8'd48,   8'd50,    13'd1287,   8'd52,   8'd54,
     13'd1507,   8'd56,   8'd58,    13'd1739,   8'd59,   8'd60,    13'd1981,   8'd61,   8'd62,
     13'd2230,   8'd62,   8'd62,    13'd2480,   8'd63,   8'd62,    13'd2726,   8'd61,   8'd60,
     13'd2962,   8'd58,   8'd56,    13'd3182,   8'd54,   8'd51,    13'd3380,   8'd48,   8'd44,
     13'd3549,   8'd40,   8'd37,    13'd3686,   8'd32,   8'd26,    13'd3784,   8'd22,   8'd16,
     13'd3838,   8'd11,    8'd5,    13'd3846,   -8'd1,   -8'd7,    13'd3806,  -8'd13,  -8'd20,
     13'd3714,  -8'd26,  -8'd32,    13'd3574,  -8'd38,  -8'd45,    13'd3383,  -8'd50,  -8'd56,
     13'd3146,  -8'd62,  -8'd68,    13'd2865,  -8'd73,  -8'd77,    13'd2546,  -8'd82,  -8'd86,
     13'd2196,  -8'd89,  -8'd93,    13'd1819,  -8'd96,  -8'd96,    13'd1429,  -8'd99,  -8'd99,
     13'd1030, -8'd100, -8'd100,     13'd632,  -8'd99,  -8'd98,     13'd244,  -8'd96,  -8'd93,
     -13'd124,  -8'd90,  -8'd88,    -13'd465,  -8'd83,  -8'd80,    -13'd772,  -8'd74,  -8'd69,
    -13'd1037,  -8'd64,  -8'd57,   -13'd1254,  -8'd52,  -8'd45,   -13'd1422,  -8'd39,  -8'd32,
    -13'd1538,  -8'd26,  -8'd19,   -13'd1601,  -8'd13,   -8'd6,   -13'd1613,    8'd0,    8'd7,
    -13'd1574,   8'd12,   8'd19,   -13'd1489,   8'd24,   8'd30,   -13'd1362,   8'd34,   8'd38,
    -13'd1201,   8'd42,   8'd47,   -13'd1010,   8'd49,   8'd51,    -13'd800,   8'd54,   8'd55,
     -13'd577,   8'd56,   8'd57,    -13'd349,   8'd57,   8'd57,    -13'd123,   8'd56,   8'd55,
       13'd93,   8'd53,   8'd51,     13'd292,   8'd48,   8'd46,     13'd470,   8'd43,   8'd39,
      13'd619,   8'd36,   8'd32,     13'd737,   8'd28,   8'd24,     13'd824,   8'd20,   8'd15,
      13'd877,   8'd12,    8'd7,     13'd896,    8'd3,    8'd0,     13'd886,   -8'd4,   -8'd9,
      13'd846,  -8'd12,  -8'd15,     13'd779,  -8'd18,  -8'd21,     13'd691,  -8'd23,  -8'd25,
      13'd586,  -8'd27,  -8'd28,     13'd469,  -8'd30,  -8'd30,     13'd346,  -8'd31,  -8'd32,
      13'd219,  -8'd32,  -8'd30,      13'd96,  -8'd31,  -8'd30,     -13'd21,  -8'd28,  -8'd28,
     -13'd129,  -8'd26,  -8'd24,    -13'd222,  -8'd22,  -8'd21,    -13'd301,  -8'd19,  -8'd16,
     -13'd360,  -8'd14,  -8'd11,    -13'd402,   -8'd9,   -8'd7,    -13'd424,   -8'd4,   -8'd4,
     -13'd431,    8'd0,    8'd2,    -13'd420,    8'd4,    8'd5,    -13'd396,    8'd7,    8'd9,
     -13'd359,   8'd10,   8'd11,    -13'd312,   8'd12,   8'd13,    -13'd258,   8'd14,   8'd14,
     -13'd201,   8'd14,   8'd16,    -13'd140,   8'd16,   8'd14,     -13'd82,   8'd15,   8'd14,
      -13'd27,   8'd14,   8'd13,      13'd23,   8'd12,   8'd11,      13'd67,   8'd10,   8'd10,
      13'd105,    8'd9,    8'd8,     13'd134,    8'd7,    8'd6,     13'd156,    8'd5,    8'd4,
      13'd168,    8'd2,    8'd2,     13'd173,    8'd0,    8'd0,     13'd171,   -8'd1,   -8'd1,
      13'd164,   -8'd2,   -8'd4,     13'd150,   -8'd4,   -8'd4,     13'd134,   -8'd4,   -8'd5,
      13'd114,   -8'd5,   -8'd5,      13'd94,   -8'd5,   -8'd6,      13'd71,   -8'd6,   -8'd4,
       13'd50,   -8'd6,   -8'd4,      13'd32,   -8'd5,   -8'd4,      13'd15,   -8'd4,   -8'd4,
       -13'd1,   -8'd4,   -8'd3,     -13'd11,   -8'd2,   -8'd3,     -13'd21,   -8'd2,   -8'd2,
      -13'd28,   -8'd2,   -8'd1,     -13'd31,    8'd0,   -8'd1,     -13'd34,   -8'd1,    8'd0,
      -13'd34,    8'd0,    8'd0,     -13'd32,    8'd1,    8'd0,     -13'd29,    8'd1,    8'd1,
      -13'd25,    8'd1,    8'd1,     -13'd21,    8'd1,    8'd1,     -13'd17,    8'd1,    8'd1,
      -13'd13,    8'd1,    8'd0,      -13'd9,    8'd1,    8'd0,      -13'd6,    8'd1,    8'd0,
       -13'd4,    8'd1,    8'd1,      -13'd1,    8'd1,    8'd0
  };

  // Each page holds half a period.
  for (genvar p = 0; p < 16; p++) begin : page
    wire [16*32-1:0] words;
    wire [20:0]      found = place[12:9] == p ? words[{place[8:5], 5'd0}+:21] : 21'd0;
    wire [20:0]      so_far;

    for (genvar i = 0; i < 8; i++) begin : entry
      localparam logic [28:0] ENTRY = TABLE[29*(127-8*p-i)+:29];
      localparam logic [12:0] VALUE = ENTRY[28:16] + 13'haaa;

      assign words[64*i+:64] = {11'd0, VALUE, ENTRY[7:0], 11'd0, VALUE, ENTRY[15:8]};
    end

    if (p == 0) assign so_far = found;
    else assign so_far = page[p-1].so_far | found;
  end

  logic [12:0] middle;
  logic [7:0]  slope;

  assign {middle, slope} = page[15].so_far;

  // The distance from the middle, as two digits from -1 to 2 and a top one from -2 to 2.
  wire [6:0] digits = {1'b0, place[5:0]} + 7'd5;
  wire [9:0] once   = {slope[7], slope, 1'b0};

  wire [9:0] low  = {10{digits[1:0] == 2'd0}} & ~once | {10{digits[1:0] == 2'd2}} & once
                  | {10{digits[1:0] == 2'd3}} & once << 1;
  wire [9:0] mid  = {10{digits[3:2] == 2'd0}} & ~once | {10{digits[3:2] == 2'd2}} & once
                  | {10{digits[3:2] == 2'd3}} & once << 1;
  wire       back = digits[6:5] == 2'd0;
  wire [9:0] top  = {10{back}} ^ ({10{digits[4]}} & once | {10{digits[5:4] == 2'd0}} & once << 1);

  logic [8:0]  fine;
  logic [10:0] rise;
  logic [13:0] total;

  src_add #(9) add_fine (.a({{3{low[9]}}, low[9:4]}), .b({mid[9], mid[9:2]}), .carry_in(low[3]), .sum(fine));
  src_add #(11) add_top (.a({{2{fine[8]}}, fine}), .b({top[9], top}), .carry_in(mid[1]), .sum(rise));
  src_add #(14) add_middle (.a({middle, 1'b0}), .b({{3{rise[10]}}, rise}), .carry_in(back), .sum(total));

  assign weight = total[13:1];
endmodule
