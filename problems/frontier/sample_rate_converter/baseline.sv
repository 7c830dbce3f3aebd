// A phase-locked loop, which narrows in steps, turns the jittered arrivals into a smooth position in
// the input. One multiplier-accumulator then convolves the samples with a kernel that is eight periods
// of the slower rate long. It takes the newest sample last, so the computing adds little delay.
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
  logic        arrival;
  logic [15:0] sample;
  logic [3:0]  slot;
  logic [19:0] position;
  logic [22:0] rate;
  logic        locked;
  logic [16:0] ratio;
  logic [16:0] step;
  logic [4:0]  remaining;

  src_crossing crossing (
    .s_clk, .s_rst, .s_axis_tvalid, .s_axis_tdata, .m_clk, .arrival, .sample
  );
  src_loop loop (
    .clk(m_clk), .rst(m_rst), .arrival, .slot, .position, .rate, .locked
  );
  src_frame frame (
    .clk(m_clk), .tick(m_tick), .rate, .ratio, .remaining
  );
  src_reciprocal reciprocal (
    .clk(m_clk), .rst(m_rst), .ratio, .step
  );
  src_filter filter (
    .clk(m_clk), .rst(m_rst), .tick(m_tick), .arrival, .sample, .slot, .position, .rate, .ratio,
    .step, .remaining, .locked, .data_q(m_data), .locked_q(m_locked)
  );
endmodule

// Samples are far enough apart for a toggle to announce each, with no acknowledgement.
module src_crossing (
  input  logic        s_clk,
  input  logic        s_rst,
  input  logic        s_axis_tvalid,
  input  logic [15:0] s_axis_tdata,
  input  logic        m_clk,
  output logic        arrival,
  output logic [15:0] sample
);
  logic       toggle_q;
  logic [2:0] sync_q;

  always_ff @(posedge s_clk) begin
    if (s_rst) begin
      toggle_q <= 1'b0;
    end else if (s_axis_tvalid) begin
      toggle_q <= !toggle_q;
      sample   <= s_axis_tdata;
    end
  end

  always_ff @(posedge m_clk) begin
    sync_q <= {sync_q[1:0], toggle_q};
  end

  assign arrival = sync_q[2] != sync_q[1];
endmodule

// A type-2 loop with two more poles against jitter. Its gears are tuned by numerical search. The early
// ones find the rate. The last is lightly damped, because slow wander costs less than jitter does.
module src_loop (
  input  logic        clk,
  input  logic        rst,
  input  logic        arrival,
  output logic [3:0]  slot,      // the number of the next sample
  output logic [19:0] position,  // in samples, with 16 fraction bits
  output logic [22:0] rate,      // in samples a cycle, times 2^26
  output logic        locked
);
  localparam logic [6:0] LOCK_AGE = 7'd124;

  logic        [29:0] phase_q;    // 26 fraction bits
  logic        [28:0] rate_q;     // 32 fraction bits
  logic        [6:0]  age_q;      // samples since the search began
  logic        [5:0]  silence_q;  // cycles since the last sample
  logic        [2:0]  gear_q;
  logic signed [19:0] first_q;    // the error after one pole
  logic signed [19:0] second_q;   // and after two
  logic        [1:0]  update_q;

  logic        [6:0]  gear_ends;
  logic        [3:0]  p_shift;    // the gains and the poles, as powers of 1/2
  logic        [4:0]  i_shift;
  logic        [1:0]  first_pole;
  logic        [1:0]  second_pole;
  logic        [19:0] gear;

  always_comb begin
    case (gear_q)
      3'd0:    gear = {7'd35,  4'd2, 5'd9,  2'd1, 2'd0};
      3'd1:    gear = {7'd53,  4'd3, 5'd11, 2'd1, 2'd1};
      3'd2:    gear = {7'd80,  4'd4, 5'd13, 2'd1, 2'd2};
      3'd3:    gear = {7'd101, 4'd5, 5'd15, 2'd3, 2'd1};
      3'd4:    gear = {7'd122, 4'd4, 5'd14, 2'd3, 2'd2};
      default: gear = {7'd0,   4'd8, 5'd18, 2'd3, 2'd3};
    endcase
  end

  assign {gear_ends, p_shift, i_shift, first_pole, second_pole} = gear;

  assign position = phase_q[29:10];
  assign rate     = rate_q[28:6];
  assign locked   = age_q == LOCK_AGE;

  always_ff @(posedge clk) begin : track
    logic signed [19:0] error;
    logic signed [29:0] nudge;
    logic signed [35:0] pull;

    phase_q   <= phase_q + 30'(rate);
    silence_q <= silence_q + 6'd1;
    update_q  <= {update_q[0], arrival};

    if (update_q[0]) begin
      second_q <= second_q + ((first_q - second_q) >>> second_pole);
    end

    if (update_q[1]) begin
      nudge = $signed({second_q, 10'd0}) >>> p_shift;
      pull  = $signed({second_q, 16'd0}) >>> i_shift;
      phase_q <= phase_q + 30'(rate) + nudge;
      rate_q  <= rate_q + pull[28:0];
    end

    if (arrival) begin
      error = {slot, 16'd0} - position;
      first_q   <= first_q + ((error - first_q) >>> first_pole);
      slot      <= slot + 4'd1;
      silence_q <= 6'd0;
      if (!locked) begin
        age_q <= age_q + 7'd1;
      end
      if (age_q == gear_ends) begin
        gear_q <= gear_q + 3'd1;
      end
      // Jitter and drift explain little more than half a sample.
      if (locked && (error > 20'sd49152 || error < -20'sd49152)) begin
        age_q <= 7'd0;
      end
    end

    if (rst || &silence_q) begin
      age_q <= 7'd0;
    end

    // The search begins at a sample, from the middle of the range.
    if (age_q == 7'd0) begin
      gear_q   <= 3'd0;
      phase_q  <= 30'd0;
      rate_q   <= 29'h1000_0000;
      first_q  <= 20'sd0;
      second_q <= 20'sd0;
      slot     <= {3'd0, arrival};
    end
  end
endmodule

// Measures the time from one tick to the next, in cycles and in input samples.
module src_frame (
  input  logic        clk,
  input  logic        tick,
  input  logic [22:0] rate,
  output logic [16:0] ratio,     // with 15 fraction bits
  output logic [4:0]  remaining  // cycles to the next tick
);
  logic [4:0]  elapsed_q;
  logic [27:0] sum_q;

  always_ff @(posedge clk) begin
    if (tick) begin
      ratio     <= sum_q[27:11];
      sum_q     <= 28'(rate);
      remaining <= elapsed_q;
      elapsed_q <= 5'd0;
    end else begin
      sum_q     <= sum_q + 28'(rate);
      remaining <= remaining - 5'd1;
      elapsed_q <= elapsed_q + 5'd1;
    end
  end
endmodule

// The kernel's step from one sample to the next: 1 / ratio, but at most 1. It finds one bit a cycle.
module src_reciprocal (
  input  logic        clk,
  input  logic        rst,
  input  logic [16:0] ratio,
  output logic [16:0] step  // with 16 fraction bits
);
  logic [4:0]  count_q;
  logic [16:0] divisor_q;
  logic [16:0] rest_q;
  logic [15:0] quotient_q;

  always_ff @(posedge clk) begin
    count_q <= count_q + 5'd1;
    if (rst || count_q[4]) begin
      step      <= divisor_q > 17'h08000 ? {1'b0, quotient_q} : 17'h10000;
      divisor_q <= ratio;
      rest_q    <= 17'h08000;
      count_q   <= 5'd0;
    end else if ({rest_q, 1'b0} >= {1'b0, divisor_q}) begin
      rest_q     <= (rest_q << 1) - divisor_q;
      quotient_q <= {quotient_q[14:0], 1'b1};
    end else begin
      rest_q     <= rest_q << 1;
      quotient_q <= {quotient_q[14:0], 1'b0};
    end
  end
endmodule

// Four stages: a tap's place in the kernel, its weight, the sum, and the gain with saturation.
module src_filter (
  input  logic        clk,
  input  logic        rst,
  input  logic        tick,
  input  logic        arrival,
  input  logic [15:0] sample,
  input  logic [3:0]  slot,
  input  logic [19:0] position,
  input  logic [22:0] rate,
  input  logic [16:0] ratio,
  input  logic [16:0] step,
  input  logic [4:0]  remaining,
  input  logic        locked,
  output logic [15:0] data_q,
  output logic        locked_q
);
  logic signed [15:0] history_q [16];
  logic        [15:0] front_q;   // the kernel's leading end, with 12 fraction bits
  logic        [16:0] step_q;
  logic        [14:0] place_q;   // from the leading end, with 12 fraction bits
  logic signed [16:0] weight_q;  // 15 fraction bits
  logic        [1:0]  inside_q;
  logic signed [32:0] sum_q;

  logic signed [16:0] weight;

  src_kernel kernel (.place(place_q), .weight);

  always_ff @(posedge clk) begin : convolve
    logic        [19:0] front;
    logic        [4:0]  tap;
    logic        [32:0] place;
    logic        [3:0]  address;
    logic signed [19:0] signal;
    logic signed [17:0] factor;
    logic signed [35:0] product;
    logic signed [35:0] scaled;

    if (arrival) begin
      history_q[slot] <= sample;
    end

    tap   = remaining - 5'd4;
    place = {tap[3:0], front_q[11:0]} * step_q;
    place_q  <= place[30:16];
    inside_q <= {inside_q[0], !tick && !tap[4] && !place[31]};

    if (inside_q[0]) begin
      weight_q <= weight;
    end

    // The multiplier is free for the gain once the last tap is in the sum.
    address = front_q[15:12] - remaining[3:0] + 4'd2;
    signal  = inside_q[1] ? 20'(history_q[address]) : $signed(sum_q[32:13]);
    factor  = inside_q[1] ? 18'(weight_q) : $signed({1'b0, step_q});
    product = signal * factor;

    if (inside_q[1]) begin
      sum_q <= sum_q + product[32:0];
    end

    if (remaining == 5'd1) begin
      scaled = product + 36'sh20000;
      locked_q <= locked;
      if (!locked) begin
        data_q <= 16'd0;
      end else if (scaled[35] != scaled[33]) begin
        data_q <= scaled[35] ? 16'h8000 : 16'h7fff;
      end else begin
        data_q <= scaled[33:18];
      end
    end

    // The position at the next tick, less eight cycles for a late sample and 1/16 for the loop's wander.
    if (tick) begin
      front = position + {2'd0, ratio, 1'b0} - 20'(rate[22:7]) - 20'h01000;
      front_q <= front[19:4];
      step_q  <= step;
      sum_q   <= 33'sd0;
    end

    if (rst) begin
      data_q   <= 16'd0;
      locked_q <= 1'b0;
    end
  end
endmodule

// The kernel is a cubic B-spline with four knots a period. It is a weighted minimax design, which passes
// up to 0.3 and stops from 0.7. It is far from symmetric: in the passband its delay is 1.47 periods.
module src_kernel (
  input  logic        [14:0] place,
  output logic signed [16:0] weight
);
  logic        [5:0]  knot;
  logic signed [10:0] fraction;
  logic signed [12:0] a, b, c, d;

  assign knot     = {1'b0, place[14:10]};
  assign fraction = {1'b0, place[9:0]};

  src_control_point point_a (.index(knot), .value(a));
  src_control_point point_b (.index(knot + 6'd1), .value(b));
  src_control_point point_c (.index(knot + 6'd2), .value(c));
  src_control_point point_d (.index(knot + 6'd3), .value(d));

  // Horner's rule. Each partial result has one fraction bit.
  function automatic logic [16:0] spline(
    input logic signed [12:0] p0, p1, p2, p3,
    input logic signed [10:0] x
  );
    logic signed [9:0]  cubic;
    logic signed [13:0] square;
    logic signed [14:0] linear;
    logic signed [25:0] rise;

    cubic  = 10'(p3 - p0 + 3 * (p1 - p2));
    rise   = cubic * x;
    square = 14'(6 * (p0 - 2 * p1 + p2) + (rise >>> 9));
    rise   = square * x;
    linear = 15'(6 * (p2 - p0) + (rise >>> 10));
    rise   = linear * x;
    spline = 17'(2 * (p0 + 4 * p1 + p2) + (rise >>> 10));
  endfunction

  assign weight = spline(a, b, c, d, fraction);
endmodule

// In units of 6 / 16384, which saves the spline its division by 6.
module src_control_point (
  input  logic        [5:0]  index,
  output logic signed [12:0] value
);
  always_comb begin
    case (index)
      6'd1:    value = -13'sd5;
      6'd2:    value = 13'sd30;
      6'd3:    value = 13'sd171;
      6'd4:    value = 13'sd514;
      6'd5:    value = 13'sd1093;
      6'd6:    value = 13'sd1817;
      6'd7:    value = 13'sd2458;
      6'd8:    value = 13'sd2731;
      6'd9:    value = 13'sd2430;
      6'd10:   value = 13'sd1566;
      6'd11:   value = 13'sd402;
      6'd12:   value = -13'sd644;
      6'd13:   value = -13'sd1196;
      6'd14:   value = -13'sd1112;
      6'd15:   value = -13'sd542;
      6'd16:   value = 13'sd154;
      6'd17:   value = 13'sd623;
      6'd18:   value = 13'sd684;
      6'd19:   value = 13'sd402;
      6'd20:   value = -13'sd3;
      6'd21:   value = -13'sd296;
      6'd22:   value = -13'sd362;
      6'd23:   value = -13'sd233;
      6'd24:   value = -13'sd33;
      6'd25:   value = 13'sd115;
      6'd26:   value = 13'sd157;
      6'd27:   value = 13'sd115;
      6'd28:   value = 13'sd46;
      6'd29:   value = -13'sd4;
      6'd30:   value = -13'sd20;
      6'd31:   value = -13'sd15;
      6'd32:   value = -13'sd5;
      default: value = 13'sd0;
    endcase
  end
endmodule
