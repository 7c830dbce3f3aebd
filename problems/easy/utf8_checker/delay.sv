// One stage sorts the bytes into classes, a second checks each against the byte before, and a
// third keeps a one-hot state, so that its loop is two gates deep. It takes about 35 flops.
module utf8_checker (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       complete,
  output logic       error
);
  logic came_n_q, came, ascii1_n_q, ascii1, tail_q, low3_q, low4_q, high3_q, high4_q;
  logic [4:2] lead1_n_q, lead1, lead_n_q, lead;
  logic [3:0] class_q, bars_n_q, bars;
  logic idle_q, ascii_q, fits_n_q, fits, breaks_n_q, breaks, settled_q, stray_q, no_lead_q, other_q;
  logic first_q, need1_q, need2_q, need3_q, complete_q, error_q, live_q, live, barred;

  // Stored inverted, which saves gates.
  assign bars   = ~bars_n_q;
  assign lead   = ~lead_n_q;
  assign ascii1 = ~ascii1_n_q;
  assign came   = ~came_n_q;
  assign lead1  = ~lead1_n_q;
  assign fits   = ~fits_n_q;
  assign breaks = ~breaks_n_q;

  assign live   = in_valid && !rst;
  assign barred = |(bars & {high4_q, low4_q, high3_q, low3_q});

  always_ff @(posedge clk) begin
    came_n_q   <= ~live;
    ascii1_n_q <= ~(live && !data[7]);
    tail_q     <= live && data[7:6] == 2'b10;
    other_q    <= live && data[7:6] != 2'b10;
    lead1_n_q[2] <= ~(live && data[7:5] == 3'b110 && data[4:1] != 4'd0);
    lead1_n_q[3] <= ~(live && data[7:4] == 4'he);
    lead1_n_q[4] <= ~(live && data[7:3] == 5'b11110 && (!data[2] || data[1:0] == 2'd0));
    class_q    <= {4{in_valid}} & {data == 8'hf4, data == 8'hf0, data == 8'hed, data == 8'he0};
    {high3_q, low3_q} <= {2{in_valid}} & {data[5], !data[5]};
    {high4_q, low4_q} <= {2{in_valid}} & {|data[5:4], data[5:4] == 2'd0};

    // A reset passes as a byte that ends any character and is neither complete nor an error.
    bars_n_q   <= ~(class_q | (bars & {4{!came && live_q}}));
    idle_q     <= !rst && !came;
    ascii_q    <= !rst && ascii1;
    lead_n_q   <= ~({3{!rst}} & lead1);
    no_lead_q  <= rst || lead1 == 3'd0;
    stray_q    <= !rst && came && !ascii1 && lead1 == 3'd0;
    fits_n_q   <= ~(!rst && tail_q && !barred);
    breaks_n_q <= ~(rst || other_q || barred);

    first_q <= first_q ? no_lead_q : breaks || (need1_q && fits);
    need1_q <= (first_q && lead[2]) || (need2_q && fits) || (need1_q && idle_q);
    need2_q <= (first_q && lead[3]) || (need3_q && fits) || (need2_q && idle_q);
    need3_q <= (first_q && lead[4]) || (need3_q && idle_q);

    complete_q <= (first_q && ascii_q) || (need1_q && fits);
    error_q    <= first_q ? stray_q : breaks;
    live_q     <= !rst;
    settled_q  <= live_q && !rst;
  end

  assign complete = complete_q && live_q;
  assign error    = error_q && settled_q;
endmodule
