// Items never move, and a matrix records their ranks. One rank of latches takes a pushed item, and
// each slot is only a second rank behind it. A pop writes an empty item, so nothing else is gated.
module priority_queue (
  input  logic       clk,
  input  logic       rst,
  input  logic       push,
  input  logic [5:0] key,
  input  logic [7:0] data,
  input  logic       pop,
  output logic       out_valid,
  output logic [5:0] out_key,
  output logic [7:0] out_data,
  output logic       dropped
);
  logic [13:0] new_l;
  logic        pushed_l;

  always_latch if (!clk) {pushed_l, new_l} = {push && !rst, key, data};

  // Bit 5 i + j says that slot i ranks before slot j. Empty slots rank last.
  logic [69:0] items;
  logic [24:0] precedes;
  logic [4:0]  valid, first, last, target, ahead, write, above, below;

  assign out_valid = pop && valid != '0;
  assign dropped   = push && !pop && &valid;

  // The other slots rank `above` or `below` the target's new item. A reset targets them all.
  assign target = (pop ? first : last) | {5{rst}};
  assign above  = ~ahead & ~target;
  assign below  = ahead & ~target;
  assign write  = target & (ahead | {5{rst || pop}});

  always @* begin
    {out_key, out_data} = '1;
    for (int i = 0; i < 5; i++) {out_key, out_data} &= {14{!first[i]}} | items[14*i+:14];
  end

  for (genvar i = 0; i < 5; i++) begin : g_slot
    logic [13:0] item_l;
    logic        valid_l, less, write_l, slot_open;

    always @* begin
      less = 1'b0;
      for (int b = 8; b < 14; b++) less = !new_l[b] && item_l[b]
          || (!new_l[b] || item_l[b]) && less;
    end

    assign ahead[i]      = push && (!valid[i] || less);
    assign first[i]      = &(precedes[5*i+:5] | 5'd1 << i);
    assign last[i]       = precedes[5*i+:5] == '0;
    assign precedes[6*i] = 1'b0;

    always_latch if (!clk) write_l = write[i];
    assign slot_open = clk & write_l;
    always_latch if (slot_open) {valid_l, item_l} = {pushed_l, new_l};
    assign {valid[i], items[14*i+:14]} = {valid_l, item_l};

    for (genvar j = 0; j < i; j++) begin : g_pair
      logic order_q;

      assign precedes[5*i+j] = order_q;
      assign precedes[5*j+i] = !order_q;
      always_ff @(posedge clk)
        order_q <= (above[i] || below[j]) && (order_q || target[i] || target[j]);
    end
  end
endmodule
