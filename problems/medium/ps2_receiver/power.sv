// Each flop is clocked only when it may change: the edge detector at an edge, the timer until it
// runs out, its top every fourth cycle, and the shift register once a bit. Gates have half a
// cycle.
module ps2_receiver (
  input  logic       clk,
  input  logic       rst,
  input  logic       ps2_clk,
  input  logic       ps2_data,
  output logic       valid,
  output logic [7:0] code,
  output logic       extended,
  output logic       released,
  output logic       error
);
  logic [10:0] frame_q;  // the start bit marks its end
  logic [2:0]  coarse_q;
  logic [1:0]  fine_q;  // in Gray code
  logic        previous_q, odd_zeros_q, busy_q, fall, done, good, prefix, remember, expired;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [1:0] fine_n_q;
  assign fine_q = ~fine_n_q;
  logic odd_zeros_n_q;
  assign odd_zeros_q = ~odd_zeros_n_q;
  assign fall = previous_q && !ps2_clk && !rst;
  assign done = !frame_q[0];
  assign code = frame_q[8:1];
  assign good = frame_q[10] && odd_zeros_q;
  assign prefix = {code[7:5], code[3:0]} == 7'b111_0000;
  assign remember = good && prefix && !rst;
  assign valid = done && good && !prefix;
  assign error = done && !good;
  assign expired = &coarse_q && fine_q == 2'b01;

  // The enables change only while the clock is high, so they need no latches.
  logic edge_clk, fine_clk, coarse_clk, frame_clk, prefix_clk;
  assign edge_clk = !clk && (rst || ps2_clk != previous_q);
  assign fine_clk = !clk && (rst || fall || busy_q);
  assign coarse_clk = fine_clk && (rst || fall || fine_q == 2'b10);
  assign frame_clk = fine_clk && (rst || fall || done || expired);
  assign prefix_clk = frame_clk && (rst || done);

  always_ff @(negedge edge_clk) previous_q <= ps2_clk && !rst;
  always_ff @(negedge fine_clk) begin
    fine_n_q <= ~(fall || rst ? 2'b00 : {fine_q[0], !fine_q[1]});
    busy_q   <= fall || !rst && !done && !expired;
  end
  always_ff @(negedge coarse_clk) coarse_q <= fall || rst ? 3'd0 : coarse_q + 3'd1;
  // `fall` changes far more often than a frame ends, so it is kept away from the eleven bits.
  always_ff @(negedge frame_clk) begin
    frame_q       <= {ps2_data, frame_q[10:1]} | {11{rst || done || expired && !fall}};
    odd_zeros_n_q <= ~(fall && odd_zeros_q == ps2_data);
  end
  always_ff @(negedge prefix_clk) begin
    extended <= remember && (extended || !code[4]);
    released <= remember && (released || code[4]);
  end
endmodule
